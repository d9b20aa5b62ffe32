import { nameOf } from './templates.js';

export const deploymentAt = (scope, name) => `${scope}/providers/Microsoft.Resources/deployments/${name}`;

export const post = async (world, stack, action, body = {}) =>
  (await world.start('POST', `${stack}/${action}`, body)).finish();

export const importInto = (world, stack, sources) => post(world, stack, 'import', sources);

export const warningsOf = ({ warnings = [] }) => warnings.map(({ code }) => code);

/** By name: `owned`, `unproven`, what speaks against it, or a status other than `managed`. */
export async function standings(world, stack) {
  const standingOf = ({ status, reason }) =>
    status === 'managed' ? (reason ? (reason.details?.[0].code ?? 'unproven') : 'owned') : status;
  return Object.fromEntries((await world.show(stack)).resources.map((each) => [nameOf(each.id), standingOf(each)]));
}

/** Empties a scope's deployment history. */
export async function prune(cloud, scope) {
  for (const { id } of (await cloud.get(`${scope}/providers/Microsoft.Resources/deployments`)).value)
    await cloud.delete(id);
}
