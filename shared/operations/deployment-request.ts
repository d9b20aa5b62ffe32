import type { DeploymentJob } from '../model/phase.js';
import { ResourceId } from '../model/resource-id.js';
import type { DeploymentInput, StackDefinition } from '../model/stack.js';
import type { DeploymentRequest } from './ports/arm.js';
import { openInput } from './sealed-input.js';
import type { Step } from './step.js';

export async function deploymentRequest(step: Step, job: DeploymentJob): Promise<DeploymentRequest> {
  const [input, definition] = await Promise.all([
    openInput(step, step.stack, job.input),
    step.records.get<StackDefinition>(step.stack, job.definition),
  ]);
  return requestOf(job.deploymentId, definition, input);
}

export function requestOf(
  deploymentId: string,
  definition: StackDefinition,
  input: DeploymentInput,
): DeploymentRequest {
  const id = ResourceId.parse(deploymentId);
  // A deployment into a group takes the group's location, and ARM refuses another.
  const location = id.parent?.kind === 'resourceGroup' ? undefined : definition.location;
  const { validationLevel, debugSetting } = definition;
  return { ...input, id, location, validationLevel, debugSetting };
}
