import type { OperationView } from '../../shared/api/shapes/operation.js';
import type { JsonObject } from '../../shared/model/json.js';
import { deploy, scopeOf } from './deployment.js';
import { notDeployed, type Trial } from './outcome.js';
import { verdictOn, writtenIn } from './verdict.js';

/** All that a request can ask to go. The deadline outlasts the four hours for which Azure keeps an Event Hubs cluster. */
const deleteOptions = new URLSearchParams({
  'unmanageAction.Resources': 'delete',
  'unmanageAction.ResourceGroups': 'delete',
  'unmanageAction.ManagementGroups': 'delete',
  'unmanageAction.ByProducts': 'delete',
  'unmanageAction.SoftDeleted': 'purge',
  deadline: 'PT6H',
});

async function deployAndRemove(template: JsonObject, scope: string): Promise<Trial> {
  const { service, stack, values, madeUp, created, errors } = await deploy(template, scope);
  const facts = { created, parameters: values.parameters, referenced: [...madeUp] };
  const [error] = errors;
  if (error) return { ...notDeployed({ kind: 'deployFailed', cause: error.code, detail: error.message }), ...facts };

  const { cloud } = service.machine.sandbox;
  const before = { madeUp, written: writtenIn(cloud) };
  const removal = await service.operate<OperationView>('DELETE', `${stack}?${deleteOptions}`);
  const verdict = verdictOn(cloud, before, removal.body);
  const isEmpty = created.length === 0 && !verdict.failure;
  return { ...verdict, ...facts, ...(isEmpty && { failure: { kind: 'empty', cause: '', detail: '' } }) };
}

/** Deploys a template as a stack, deletes the stack, and judges by what is in the cloud. */
export async function tryTemplate(template: JsonObject): Promise<Trial> {
  const scope = scopeOf(template);
  if (scope === undefined) return notDeployed({ kind: 'tenantScope', cause: '', detail: '' });
  try {
    return await deployAndRemove(template, scope);
  } catch (error) {
    // One template must not end the run of a whole folder.
    const { name, stack = '' } = error as Error;
    return notDeployed({ kind: 'crashed', cause: name, detail: stack.split('\n').slice(0, 3).join(' ') });
  }
}
