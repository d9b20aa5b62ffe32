import { ProblemError } from '../../shared/model/problem.js';
import { validationFailedCode } from '../../shared/model/stack.js';
import { type DeployFlags, prepareDeployment } from '../deployment.js';
import { FailedError } from '../exit-codes.js';
import { namesFor } from '../plan/names.js';
import { counted } from '../render/text.js';
import { report } from '../report.js';

export async function validate(name: string | undefined, flags: DeployFlags): Promise<number> {
  const { client, stack, body } = await prepareDeployment(name, flags);
  const validation = await client.validate(stack, body).catch((error: unknown) => {
    throw error instanceof ProblemError && error.problem.code === validationFailedCode
      ? new FailedError(error.problem)
      : error;
  });
  const ids = validation.properties.validatedResources.map(({ id }) => id);
  const verdict = `ARM would take this deployment of ${stack.name}: ${counted(ids.length, 'resource')} validated.`;
  return report(flags, validation, [...ids.map(namesFor(ids)), verdict]);
}
