import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, posix, sep } from 'node:path';
import { readJson } from '../../shared/model/json.js';
import { type Problem, ProblemError } from '../../shared/model/problem.js';
import { remember } from '../../shared/model/remember.js';
import { type Compiled, compile } from '../bicep/compile.js';
import { bicepConfigName, isBicep } from '../bicep/source.js';
import type { DeclaredStack } from '../changes/declaration.js';
import type { Snapshot } from '../changes/snapshot.js';
import { asParameters, asTemplate, type Inputs } from '../documents.js';
import { invalidFile } from '../file-errors.js';
import { fileText } from '../file-text.js';
import { fileNameOf, folderOf, resolvePath } from '../git/paths.js';

/** Reads and compiles what the stacks deploy, from the commit alone. */
export async function readStackInputs(
  snapshot: Snapshot,
  stacks: DeclaredStack[],
): Promise<{ inputs: Map<DeclaredStack, Inputs>; problems: Map<DeclaredStack, Problem> }> {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'ebb-push-')));
  const removeScratch = (): void => rmSync(scratch, { recursive: true, force: true });
  process.once('exit', removeScratch);
  try {
    // The compiler looks upwards for its settings, and must not find any that the commit lacks.
    writeFileSync(join(scratch, bicepConfigName), '{}');
    const reader = new CommitReader(snapshot, join(scratch, 'commit'));
    const results = await Promise.allSettled(stacks.map((stack) => reader.inputsOf(stack)));
    const read = { inputs: new Map<DeclaredStack, Inputs>(), problems: new Map<DeclaredStack, Problem>() };
    for (const [index, stack] of stacks.entries()) {
      const result = results[index];
      if (result?.status === 'fulfilled') read.inputs.set(stack, result.value);
      else if (result?.reason instanceof ProblemError) read.problems.set(stack, result.reason.problem);
      else throw result?.reason;
    }
    return read;
  } finally {
    process.off('exit', removeScratch);
    removeScratch();
  }
}

class CommitReader {
  private readonly results = new Map<string, Promise<Compiled>>();
  private readonly written = new Set<string>();

  constructor(
    private readonly snapshot: Snapshot,
    private readonly folder: string,
  ) {}

  async inputsOf({ template: { path }, parameters }: DeclaredStack): Promise<Inputs> {
    const { bicep } = this.snapshot;
    const given = parameters && (await this.read(parameters.path));
    // A parameter file is compiled together with the template that it names.
    const using = parameters?.kind === 'bicepParameters' && bicep.outline(parameters.path).using;
    const { template = null } =
      using && given && bicep.locate(parameters.path, using) === path ? given : await this.read(path);
    return {
      template: asTemplate(template, path),
      parameters: parameters ? asParameters(given?.parameters ?? null, parameters.path) : {},
    };
  }

  /** Files that are alike, and use files that are alike, are read once. */
  private async read(path: string): Promise<Compiled> {
    const { tree, bicep } = this.snapshot;
    const { files, problem } = bicep.closure(path, { withTemplate: true });
    if (problem) throw new ProblemError(problem);
    const placed = [...files].map(([asked, found]) => [
      posix.relative(`/${folderOf(path)}`, `/${asked}`),
      tree.idOf(found),
    ]);
    return remember(this.results, JSON.stringify(placed), async () => {
      if (!isBicep(path)) {
        const document = readJson(tree.read(path), path);
        return { template: document, parameters: document };
      }
      for (const [asked, found] of files) this.write(asked, found);
      return compile(join(this.folder, path), (text) => text.replaceAll(this.folder + sep, ''));
    });
  }

  private write(asked: string, found: string): void {
    if (this.written.has(asked)) return;
    // git can be made to hold names that no checkout would write.
    if (resolvePath('', asked) !== asked || (sep === '\\' && asked.includes(sep)))
      throw invalidFile(`${asked} is not a path that can be checked out.`);
    const bytes = this.snapshot.tree.read(found);
    const file = join(this.folder, asked);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, isBicep(asked) || fileNameOf(asked) === bicepConfigName ? fileText(bytes) : bytes);
    this.written.add(asked);
  }
}
