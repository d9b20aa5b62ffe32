import type { DeploymentJob } from '../../model/phase.js';
import { type Problem, ProblemError } from '../../model/problem.js';
import { ResourceId } from '../../model/resource-id.js';
import type { StackDefinition } from '../../model/stack.js';
import { answerOf } from '../arm-errors.js';
import { startReading, stopDeployment } from '../deployment-reading.js';
import { linkedTemplateOf } from '../linked-template.js';
import { Redactor } from '../redaction.js';
import { openInput } from '../sealed-input.js';
import { shownParameters } from '../secrets/secure-values.js';
import type { Outcome, PhaseNamed, Step } from '../step.js';
import { delayAfter } from '../timing.js';

/** ARM's reads can lag behind its writes, so one 404 does not mean that the record is lost. */
const missingPollsMax = 5;
/** Most deployments are short, so the wait between polls doubles only this often. */
const pollsPerDoubling = 5;

/** Polls the deployment until ARM has finished it. */
export async function watch(step: Step, phase: PhaseNamed<'watch'>): Promise<Outcome> {
  const { arm, clock, timing, stack } = step;
  const id = ResourceId.parse(phase.job.deploymentId);
  const record = await arm.getDeployment(id);
  const at = clock.now() + delayAfter(Math.floor(phase.polls / pollsPerDoubling), timing.deploymentPoll);
  const polls = phase.polls + 1;

  if (!record) {
    if (phase.missing < missingPollsMax) return { next: { ...phase, polls, missing: phase.missing + 1 }, at };
    throw new ProblemError({
      code: 'DeploymentRecordUnreadable',
      message: `ARM no longer has deployment ${id.name}, so what it wrote is unknown. Nothing was removed.`,
      target: id.text,
      nextStep: 'Deploy again.',
    });
  }
  if (record.state === 'running') {
    if (step.running.canceled) await stopDeployment(step, id);
    // Only for showing progress, so its failure is no reason to disturb the deployment.
    const operations = await answerOf(arm.listDeploymentOperations(id));
    const writes = Array.isArray(operations) ? operations.filter(({ action }) => action === 'create') : [];
    const done = writes.filter(({ state }) => state === 'succeeded').length;
    return {
      next: { ...phase, polls, missing: 0, done: Math.max(done, phase.done) },
      at,
      ...(done > phase.done && { progress: { progress: { done, total: writes.length } } }),
    };
  }

  const input = await openInput(step, stack, phase.job.input);
  const reported = { parameters: record.parameters, template: await linkedTemplateOf(step, id, record) };
  const redactor = new Redactor(input, reported);
  const job = input.template ? phase.job : await withParameters(step, phase.job, shownParameters(input, reported));
  const head = {
    definition: job.definition,
    deployment: { id: job.deploymentId, correlationId: record.correlationId },
  };
  const reading = startReading(step, job.deploymentId, record);
  if (record.state === 'succeeded') {
    const { shown, masked } = redactor.outputs(record.outputs);
    const outputs = await step.records.put(stack, step.running.id, 'outputs', shown);
    const message = `These outputs contain a secret, or may, and are masked: ${masked.join(', ')}.`;
    const warnings = masked.length > 0 ? [{ code: 'OutputsMasked', message }] : [];
    return { head: { ...head, outputs }, warnings, next: { name: 'read', job, reading } };
  }
  const error: Problem = {
    code: 'DeploymentStackDeploymentFailed',
    message: `Deployment ${id.name} did not succeed, so nothing was removed.`,
    target: id.text,
    nextStep: 'Fix the cause and deploy again.',
    details: record.error && [redactor.problem(record.error)],
  };
  return { head, next: { name: 'read', job, reading, error } };
}

/** Only ARM can tell which parameters of a linked template are not secure, so until now the stack showed no value. */
async function withParameters(
  { records, stack, running }: Step,
  job: DeploymentJob,
  parameters: StackDefinition['parameters'],
): Promise<DeploymentJob> {
  const definition = { ...(await records.get<StackDefinition>(stack, job.definition)), parameters };
  return { ...job, definition: await records.put(stack, running.id, 'definition', definition) };
}
