import { type Problem, ProblemError } from '../../model/problem.js';
import { ResourceId } from '../../model/resource-id.js';
import { answerOf } from '../arm-errors.js';
import { startReading, stopDeployment } from '../deployment-reading.js';
import { Redactor } from '../redaction.js';
import { openInput } from '../sealed-input.js';
import type { Outcome, PhaseNamed, Step } from '../step.js';
import { delayAfter } from '../timing.js';

/** ARM's reads can lag behind its writes, so one 404 does not mean that the record is lost. */
const missingPollsMax = 5;
/** Most deployments are short, so the wait between polls doubles only this often. */
const pollsPerDoubling = 5;

/** Polls the deployment until ARM has finished it. */
export async function watch(step: Step, phase: PhaseNamed<'watch'>): Promise<Outcome> {
  const { arm, clock, timing, stack } = step;
  const { job } = phase;
  const id = ResourceId.parse(job.deploymentId);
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

  const redactor = new Redactor(await openInput(step, stack, job.input));
  const reading = startReading(step, job.deploymentId, record);
  const deployment = { id: job.deploymentId, correlationId: record.correlationId };
  if (record.state === 'succeeded') {
    const { shown, masked } = redactor.outputs(record.outputs);
    const outputs = await step.records.put(stack, step.running.id, 'outputs', shown);
    const message = `These outputs contain the value of a secure parameter, which is masked: ${masked.join(', ')}.`;
    const warnings = masked.length > 0 ? [{ code: 'OutputsMasked', message }] : [];
    return { head: { deployment, outputs }, warnings, next: { name: 'read', job, reading } };
  }
  const error: Problem = {
    code: 'DeploymentStackDeploymentFailed',
    message: `Deployment ${id.name} did not succeed, so nothing was removed.`,
    target: id.text,
    nextStep: 'Fix the cause and deploy again.',
    details: record.error && [redactor.problem(record.error)],
  };
  return { head: { deployment }, next: { name: 'read', job, reading, error } };
}
