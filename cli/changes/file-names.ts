import { caseless } from '../../shared/model/resource-id.js';
import { fileNameOf, folderOf, pathIn, pathKey } from '../git/paths.js';
import type { Layout } from './layout.js';

export type FileKind = 'json' | 'bicep' | 'jsonParameters' | 'bicepParameters' | 'stackSettings';

export interface NamedFile {
  path: string;
  kind: FileKind;
  /** The name less its ending. */
  stem: string;
  /** The folder and the stem, to compare by. */
  key: string;
}

/** What a file is, going by its name alone. */
export function namedFile(path: string, { parametersEnding }: Layout): NamedFile | undefined {
  const endings: [string, FileKind][] = [
    ['.deploymentstacks.json', 'stackSettings'],
    [parametersEnding, 'jsonParameters'],
    ['.bicepparam', 'bicepParameters'],
    ['.bicep', 'bicep'],
    ['.json', 'json'],
  ];
  const [ending, kind] = endings.find(([each]) => caseless(path.slice(-each.length)) === each) ?? [];
  if (!ending || !kind) return undefined;
  const stem = fileNameOf(path).slice(0, -ending.length);
  return { path, kind, stem, key: keyIn(folderOf(path), stem) };
}

export const keyIn = (folder: string, stem: string): string => pathKey(pathIn(folder, stem));

export const isTemplateFile = ({ kind }: NamedFile): boolean => kind === 'json' || kind === 'bicep';
export const isParameterFile = ({ kind }: NamedFile): boolean =>
  kind === 'jsonParameters' || kind === 'bicepParameters';

/** The keys of the templates that a parameter file can belong to, the likelier first: `a.x1` and then `a`. */
export function templateKeysOf({ path, stem, key }: NamedFile, { severalMark }: Pick<Layout, 'severalMark'>): string[] {
  const cut = stem.lastIndexOf('.');
  const isOneOfSeveral = severalMark !== undefined && cut > 0 && caseless(stem.slice(cut + 1)).includes(severalMark);
  return isOneOfSeveral ? [key, keyIn(folderOf(path), stem.slice(0, cut))] : [key];
}
