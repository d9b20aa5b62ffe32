import { readJson, writeJson } from '../model/json.js';
import type { RecordName } from '../model/record-name.js';
import type { ResourceId } from '../model/resource-id.js';
import type { DeploymentInput } from '../model/stack.js';
import type { Sealed } from './ports/sealer.js';
import type { Services } from './services.js';

/** The template is sealed too, because a secure parameter's default is in it. */
export async function storeInput(
  { records, sealer }: Pick<Services, 'records' | 'sealer'>,
  stack: ResourceId,
  operation: string,
  input: DeploymentInput,
): Promise<RecordName> {
  return records.put(stack, operation, 'input', await sealer.seal(writeJson(input), stack.key));
}

export async function openInput(
  { records, sealer }: Pick<Services, 'records' | 'sealer'>,
  stack: ResourceId,
  name: RecordName,
): Promise<DeploymentInput> {
  const text = await sealer.open(await records.get<Sealed>(stack, name), stack.key);
  return readJson(text, 'The stored request') as unknown as DeploymentInput;
}
