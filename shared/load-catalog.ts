import { readFile, stat } from 'node:fs/promises';
import { builtInRules } from './catalog/built-in.js';
import { Catalog } from './catalog/catalog.js';
import type { Rule } from './catalog/rule.js';
import { parseRulesFile } from './catalog/rules-file.js';
import { ProblemError } from './model/problem.js';

const fileBytesMax = 1024 * 1024;

/** The operator's rules come first, so that they win where only one rule of a kind can apply. */
export async function loadCatalog(rulesFile: string | undefined): Promise<Catalog> {
  return new Catalog([...(rulesFile === undefined ? [] : await readRules(rulesFile)), ...builtInRules]);
}

async function readRules(path: string): Promise<Rule[]> {
  const refuse = (cause: string): never => {
    throw new ProblemError({ code: 'InvalidRulesFile', message: `The rules file ${path} ${cause}.` });
  };
  const unreadable = ({ code }: NodeJS.ErrnoException): never =>
    refuse(code === 'ENOENT' ? 'does not exist' : `cannot be read (${code})`);
  const file = await stat(path).catch(unreadable);
  if (!file.isFile()) refuse('is not a file');
  if (file.size > fileBytesMax) refuse('is larger than the limit of 1 MiB');
  return parseRulesFile(await readFile(path).catch(unreadable), `The rules file ${path}`);
}
