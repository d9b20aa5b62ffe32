import { groupBy } from '../../shared/model/group-by.js';
import { attempt, ProblemError } from '../../shared/model/problem.js';
import { remember } from '../../shared/model/remember.js';
import { BicepGraph } from '../bicep/graph.js';
import type { Outline } from '../bicep/outline.js';
import { folderOf } from '../git/paths.js';
import type { Tree } from '../git/tree.js';
import { type FileKind, type NamedFile, namedFile } from './file-names.js';
import { type JsonFacts, jsonFactsOf } from './json-facts.js';
import type { Layout } from './layout.js';

/** What was learnt from files, by their contents, so that commits can share it. */
export interface Readings {
  outlines: Map<string, Outline>;
  facts: Map<string, JsonFacts>;
}

/** One commit's files, as its layout sees them. */
export class Snapshot {
  /** Those in the folders that the layout covers. */
  readonly files: NamedFile[];
  readonly bicep: BicepGraph;
  private readonly byKey: Map<string, NamedFile[]>;

  constructor(
    readonly tree: Tree,
    readonly layout: Layout,
    private readonly readings: Readings,
  ) {
    this.files = [...tree.folders].flatMap(([folder, paths]) =>
      layout.topOf(folder) !== undefined
        ? paths.flatMap((path) => (path !== layout.settingsPath && namedFile(path, layout)) || [])
        : [],
    );
    this.byKey = groupBy(this.files, ({ key }) => key);
    this.bicep = new BicepGraph(tree, readings.outlines);
    tree.preload(this.files.map(({ path }) => path));
  }

  /** Of two names that differ only in letter case, `near`'s folder decides. */
  named(key: string, kind: FileKind, near: string): NamedFile | undefined {
    const alike = this.byKey.get(key)?.filter((file) => file.kind === kind) ?? [];
    return alike.find(({ path }) => folderOf(path) === folderOf(near)) ?? alike[0];
  }

  /** Throws if the file is not JSON. */
  facts(path: string): JsonFacts {
    return remember(this.readings.facts, this.tree.idOf(path) ?? '', () => jsonFactsOf(this.tree.read(path), path));
  }

  factsIfValid(path: string): JsonFacts | undefined {
    const facts = attempt(() => this.facts(path));
    return facts instanceof ProblemError ? undefined : facts;
  }

  /** Throws if the template cannot be read. */
  traits({ path, kind }: NamedFile): Pick<JsonFacts, 'needsParameters' | 'firstResourceType'> {
    return kind === 'bicep' ? this.bicep.outline(path) : this.facts(path);
  }
}
