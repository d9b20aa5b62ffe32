import fc from 'fast-check';
import { awkwardLetters, halfPairs, mutated, oneOf, textOf } from './inputs.js';

const urlSigns = ['.', '..', '%', '%2e', '%2F', '?', '#', '\\', ' ', '\t', '\n', '\0', '+', ';', "'", '$&', '{a}'];
const keywords = ['providers', 'subscriptions', 'resourceGroups'];
export const idPieces = ['/', '//', ...urlSigns, ...keywords, ...awkwardLetters, ...halfPairs];

/** A name that can stand in an id. */
const anyName = textOf(['a', ...urlSigns, ...keywords, ...awkwardLetters], 3, 1).filter(
  (name) => name !== '.' && name !== '..',
);

/** An id, with the type and the parent that it was built from. */
export function builtId(name = anyName) {
  const scope = fc.oneof(
    name.map((each) => [`/subscriptions/${each}`, 'Microsoft.Resources/subscriptions']).map((step) => [step]),
    fc.tuple(name, name).map(([subscription, group]) => [
      [`/SUBSCRIPTIONS/${subscription}`, 'Microsoft.Resources/subscriptions'],
      [`/resourceGroups/${group}`, 'Microsoft.Resources/resourceGroups'],
    ]),
    name.map((each) => [
      [`/providers/Microsoft.Management/managementGroups/${each}`, 'Microsoft.Management/managementGroups'],
    ]),
  );
  const level = fc.tuple(oneOf('things', 'subscriptions', 'resourceGroups'), name);
  const resource = fc
    .array(level, { minLength: 1, maxLength: 3 })
    .map((levels) =>
      levels.map(([type, each], depth) => [
        `${depth === 0 ? '/providers/A.B' : ''}/${type}/${each}`,
        ['A.B', ...levels.slice(0, depth + 1).map(([above]) => above)].join('/'),
      ]),
    );
  const joined = (steps) => steps.map(([path]) => path).join('');
  return fc.tuple(scope, fc.array(resource, { maxLength: 2 })).map(([top, below]) => {
    const steps = [...top, ...below.flat()];
    return { text: joined(steps), type: steps.at(-1)[1], parent: joined(steps.slice(0, -1)) || undefined };
  });
}

const validId = builtId().map(({ text }) => text);

/** About half of these are ids. */
export const nearId = fc.oneof(validId, mutated(validId, idPieces), mutated(validId, idPieces));
