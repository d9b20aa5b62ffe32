import { readFile, stat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { type Json, type JsonObject, property, readJson } from '../shared/model/json.js';
import { caseless } from '../shared/model/resource-id.js';
import { declaredParameters } from '../shared/model/template-parameters.js';
import { type Compiled, compile } from './bicep/compile.js';
import { isRemote, outlineOf } from './bicep/outline.js';
import { isBicep, isBicepParameters } from './bicep/source.js';
import { asParameters, asTemplate, type Inputs } from './documents.js';
import { fileBytesMax, invalidFile, tooLarge } from './file-errors.js';
import { fileText } from './file-text.js';
import { usageError } from './target.js';

type Source = { path: string } | { name: string; text: string };

/** Each source is a parameter file or `name=value`, and a later one wins. A `.bicepparam` file can name the template. */
export async function readInputs(templatePath: string | undefined, given: string[] = []): Promise<Inputs> {
  const sources = given.map(sourceOf);
  const paths = sources.flatMap((source) => ('path' in source ? [source.path] : []));
  if (templatePath !== undefined && isBicepParameters(templatePath))
    throw usageError(`${templatePath} is a parameter file.`, 'Pass it with -p.');
  const misplaced = paths.find((path) => isBicep(path) && !isBicepParameters(path));
  if (misplaced) throw usageError(`${misplaced} is a template.`, 'Pass it with -f.');

  const template = await readTemplate(templatePath ?? (await templateOf(paths.find(isBicepParameters))));
  const merged = new Map<string, [string, Json]>();
  for (const source of sources.toReversed()) {
    const entries =
      'path' in source
        ? Object.entries(await readParameters(source.path, template, merged))
        : [typed(source, template)];
    for (const entry of entries.toReversed())
      if (!merged.has(caseless(entry[0]))) merged.set(caseless(entry[0]), entry);
  }
  return { template, parameters: Object.fromEntries(merged.values()) };
}

function sourceOf(source: string): Source {
  const [, name, text = ''] = /^([^=/\\]+)=(.*)$/s.exec(source) ?? [];
  return name === undefined ? { path: source.replace(/^@/, '') } : { name, text };
}

async function readBytes(path: string, what: string): Promise<Buffer> {
  const unreadable = ({ code }: NodeJS.ErrnoException): never => {
    const cause = code === 'ENOENT' ? 'does not exist' : code === 'EISDIR' ? 'is a folder' : `cannot be read (${code})`;
    throw invalidFile(`${what} ${path} ${cause}.`);
  };
  if ((await stat(path).catch(unreadable)).size > fileBytesMax) throw tooLarge(path);
  return readFile(path).catch(unreadable);
}

/** A template in a registry comes only with the compiled parameter file, which then stands for it. */
async function templateOf(path: string | undefined): Promise<string> {
  const using = path === undefined ? undefined : outlineOf(fileText(await readBytes(path, 'Parameter file'))).using;
  if (path === undefined || using === undefined)
    throw usageError('No template is given.', 'Pass -f, or pass -p with a .bicepparam file that names its template.');
  return isRemote(using) ? path : join(dirname(path), using);
}

const compileFile = (path: string, overrides?: JsonObject): Promise<Compiled> =>
  compile(resolve(path), (text) => text.replaceAll(resolve(path), () => path), overrides);

async function readTemplate(path: string): Promise<JsonObject> {
  const bytes = await readBytes(path, 'Template');
  return asTemplate(isBicep(path) ? ((await compileFile(path)).template ?? {}) : readJson(bytes, path), path);
}

/** The compiler is told of later values, since it refuses a file that leaves one out, and others may derive from them. */
async function readParameters(
  path: string,
  template: JsonObject,
  later: Map<string, [string, Json]>,
): Promise<JsonObject> {
  const bytes = await readBytes(path, 'Parameter file');
  if (!isBicep(path)) return asParameters(readJson(bytes, path), path);
  const overrides = [...declaredParameters(template)].flatMap(([key, { name }]) => {
    const value = property(later.get(key)?.[1], 'value');
    return value === undefined ? [] : [[name, value]];
  });
  return asParameters((await compileFile(path, Object.fromEntries(overrides))).parameters ?? null, path);
}

function typed({ name, text }: { name: string; text: string }, template: JsonObject): [string, Json] {
  const type = declaredParameters(template).get(caseless(name))?.type;
  if (type === undefined || type.endsWith('string')) return [name, { value: text }];
  return [
    name,
    { value: readJson(type === 'bool' ? caseless(text) : text, `The value of ${type} parameter "${name}"`) },
  ];
}
