import { ArmError, type ErrorBody, toArmError } from '../arm-error.js';
import type { Cloud } from '../cloud.js';
import { type Fault, faultError } from '../faults.js';
import { asObject, field, type JsonObject, textAt } from '../json.js';
import { requireReachableVersion, requireWellFormedVersion } from '../providers/api-versions.js';
import { type ExtensibleReference, extensibleKey } from '../providers/extensible.js';
import { denyAssignmentType } from '../providers/services/deny-assignments.js';
import { deploymentStartSeconds, writeSeconds } from '../providers/timings.js';
import { authorise } from '../resources/authorise.js';
import { requireScopes } from '../resources/find.js';
import { normaliseLocation, writeResource } from '../resources/write.js';
import { type DeploymentRecord, isActive } from '../state/deployment-records.js';
import { type Declared, idOf } from '../template/declarations.js';
import type { ExtensibleType } from '../template/extensions.js';
import type { Session } from '../template/frame.js';
import { type Fetch, readOf } from '../template/reader.js';
import { type DeploymentRequest, isDeployment, Template } from '../template/template.js';
import { describeTarget, summariseTemplate } from './describe.js';
import { DownloadPending } from './downloads.js';
import { ExtensibleRun } from './extensible-run.js';
import { admitDeployment } from './history.js';
import { withLinkedContent } from './linked-content.js';
import { liveReads } from './live-reads.js';
import { OperationLog } from './operation-log.js';
import { listedExisting } from './preflight.js';
import { requireWellFormed } from './request-checks.js';
import { Schedule } from './schedule.js';

/** Ends a write. It returns the provider's HTTP status, or throws the provider's error. */
type Conclude = (outcome: () => number) => void;

/** One deployment from Accepted to its end. Creating it starts it, or throws the reason why it cannot start. */
export class DeploymentRun {
  #record: DeploymentRecord;
  readonly #log: OperationLog;
  readonly #schedule: Schedule;
  readonly #fetch: Fetch;
  readonly #extensible: ExtensibleRun;
  readonly #written = new Map<string, string>();
  readonly #nestedRuns: DeploymentRun[] = [];
  readonly #finishedModules = new Map<string, DeploymentRecord>();

  constructor(
    private readonly cloud: Cloud,
    private readonly template: Template,
    private readonly session: Session,
    correlationId: string,
    private readonly onEnd?: (record: DeploymentRecord) => void,
  ) {
    const { id, body } = template.request;
    const location = normaliseLocation(textAt(body, 'location'));
    admitDeployment(cloud, id, location);
    this.#record = {
      id,
      runId: cloud.newGuid(),
      correlationId,
      state: 'Accepted',
      startedAt: cloud.timer.now(),
      changedAt: cloud.timer.now(),
      location,
      tags: asObject(field(body, 'tags')),
      ...summariseTemplate(template),
      template: template.source,
      secrets: session.secrets,
      cancel: () => this.#cancel(),
    };
    cloud.deployments.save(this.#record);
    this.#log = new OperationLog(cloud, this.#record.runId, session.secrets);
    this.#schedule = new Schedule(template.steps);
    this.#extensible = new ExtensibleRun(cloud, this.#log, session.secrets);
    this.#fetch = liveReads(cloud, this.#log, session, this.#finishedModules, this.#extensible);
    cloud.timer.after(deploymentStartSeconds, () => {
      this.#update({ state: 'Running' });
      this.#advance();
    });
  }

  get record(): DeploymentRecord {
    return this.#record;
  }

  /** What it and its modules have written so far, also if it has failed. */
  get writtenIds(): string[] {
    return [...this.#written.values(), ...this.#nestedRuns.flatMap((run) => run.writtenIds)];
  }

  /** The same for the resources that have no ARM id. */
  get writtenExtensible(): ExtensibleReference[] {
    const all = [...this.#extensible.written, ...this.#nestedRuns.flatMap((run) => run.writtenExtensible)];
    return [...new Map(all.map((reference) => [extensibleKey(reference), reference])).values()];
  }

  #update(change: Partial<DeploymentRecord>): void {
    if (!isActive(this.#record)) return;
    this.#record = { ...this.#record, ...change, changedAt: this.cloud.timer.now() };
    if (!isActive(this.#record)) this.#record = { ...this.#record, cancel: undefined };
    this.cloud.deployments.save(this.#record);
    if (!isActive(this.#record)) this.onEnd?.(this.#record);
  }

  /** Nothing new starts, but the writes that providers already have still land. */
  #cancel(): void {
    this.#update({ state: 'Canceled' });
    for (const run of this.#nestedRuns) run.#cancel();
  }

  #advance(): void {
    if (!isActive(this.#record)) return;
    for (let resource = this.#schedule.next(); resource; resource = this.#schedule.next()) {
      if (resource.extensible) this.#startExtensible(resource, resource.extensible);
      else if (resource.isExisting) this.#schedule.end(resource, this.#read(resource));
      else this.#create(resource);
    }
    if (this.#schedule.isOver) this.#finish();
  }

  #startExtensible(resource: Declared, type: ExtensibleType): void {
    const evaluate = (): JsonObject => this.template.bodyOf(resource, this.#fetch);
    this.#extensible.start(resource, type, evaluate, (isDone) => {
      this.#schedule.end(resource, isDone);
      this.#advance();
    });
  }

  #read(resource: Declared): boolean {
    try {
      this.#fetch(readOf(resource, undefined));
      return true;
    } catch {
      // The failed read is already an operation, which fails the deployment.
      return false;
    }
  }

  #create(resource: Declared): void {
    const id = idOf(resource);
    const operation = this.#log.open('Create', describeTarget(id));
    const fail = (error: unknown): void => {
      operation.fail(error);
      this.#schedule.end(resource, false);
    };
    const conclude: Conclude = (outcome) => {
      try {
        operation.succeed(outcome());
        this.#schedule.end(resource, true);
      } catch (error) {
        fail(error);
      }
      this.#advance();
    };
    try {
      const fault = this.cloud.faults.takeForDeploymentWrite(id.text);
      if (fault?.effect === 'refuse') throw faultError(fault);
      requireWellFormedVersion(resource.apiVersion);
      authorise(this.cloud, this.session.principalId, id, 'write');
      if (id.typeKey === denyAssignmentType) requireReachableVersion(id.typeKey, id.name, 'PUT', resource.apiVersion);
      if (isDeployment(resource))
        this.#startNested(this.template.nestedRequest(resource, this.#fetch), fault, conclude);
      else this.#startWrite(resource, fault, conclude);
    } catch (error) {
      fail(error);
    }
  }

  #startWrite(resource: Declared, fault: Fault | undefined, conclude: Conclude): void {
    const { cloud } = this;
    const id = idOf(resource);
    const body = this.template.bodyOf(resource, this.#fetch);
    const write = (): number => {
      const isNew = !cloud.resources.get(id);
      const injected = lateError(fault);
      const state = injected ? 'Failed' : 'Succeeded';
      writeResource(cloud, id, body, { apiVersion: resource.apiVersion, state, secrets: this.session.secrets });
      if (injected) throw injected;
      this.#written.set(id.key, id.text);
      return isNew ? 201 : 200;
    };
    const seconds = (fault?.effect === 'slow' ? fault.seconds : undefined) ?? writeSeconds(id);
    cloud.timer.after(seconds, () => cloud.faults.unlessHung(fault, () => conclude(write)));
  }

  #startNested(request: DeploymentRequest, fault: Fault | undefined, conclude: Conclude): void {
    const { cloud, session } = this;
    requireScopes(cloud, request.id.parent);
    requireWellFormed(request);
    const collect = (record: DeploymentRecord): number => {
      const error = record.state === 'Succeeded' ? lateError(fault) : nestedFailure(record);
      if (error) throw error;
      this.#finishedModules.set(record.id.key, record);
      for (const id of record.outputResources ?? []) this.#written.set(id.toLowerCase(), id);
      return 200;
    };
    const onEnd = (record: DeploymentRecord): void => {
      const resume = (): void => cloud.faults.unlessHung(fault, () => conclude(() => collect(record)));
      if (fault?.effect === 'slow') cloud.timer.after(fault.seconds ?? 0, resume);
      else resume();
    };
    try {
      const template = new Template(withLinkedContent(request, session), session);
      this.#nestedRuns.push(new DeploymentRun(cloud, template, session, this.#record.correlationId, onEnd));
    } catch (thrown) {
      if (!(thrown instanceof DownloadPending)) throw thrown;
      void thrown.arrived.then(() => cloud.timer.after(0, () => this.#resumeNested(request, fault, conclude)));
    }
  }

  #resumeNested(request: DeploymentRequest, fault: Fault | undefined, conclude: Conclude): void {
    try {
      if (!isActive(this.#record)) throw new ArmError(409, 'DeploymentCanceled', 'The deployment was canceled.');
      this.#startNested(request, fault, conclude);
    } catch (error) {
      conclude(() => {
        throw error;
      });
    }
  }

  #finish(): void {
    if (this.#log.errors.length > 0) {
      const message = 'At least one resource deployment operation failed. List the deployment operations for details.';
      this.#fail({ code: 'DeploymentFailed', target: this.#record.id.text, message, details: this.#log.errors });
      return;
    }
    const hasOutputs = Object.keys(asObject(field(this.template.source, 'outputs'))).length > 0;
    const operation = hasOutputs ? this.#log.open('EvaluateDeploymentOutput') : undefined;
    try {
      const outputs = this.template.outputs(this.#fetch);
      operation?.succeed(200);
      for (const id of listedExisting(this.cloud, this.template)) this.#written.set(id.key, id.text);
      const outputResources = [...this.#written.values()].sort();
      this.#update({
        state: 'Succeeded',
        outputs: outputs?.shown,
        outputsWithSecureValues: outputs?.values,
        outputResources,
        extensibleResources: this.writtenExtensible,
      });
    } catch (thrown) {
      const details = [toArmError(thrown).body];
      const error = new ArmError(400, 'DeploymentOutputEvaluationFailed', 'Unable to evaluate template outputs.', {
        details,
      });
      operation?.fail(error);
      this.#fail(error.body);
    }
  }

  #fail(error: ErrorBody): void {
    this.#update({ state: 'Failed', error: this.session.secrets.redactError(error) });
  }
}

function lateError(fault: Fault | undefined): ArmError | undefined {
  return fault?.effect === 'applyThenFail' || fault?.effect === 'failAsync' ? faultError(fault) : undefined;
}

function nestedFailure({ id, state, error }: DeploymentRecord): ArmError {
  const message = `The write of '${id.name}' reached the terminal provisioning state '${state}'.`;
  return new ArmError(409, 'ResourceDeploymentFailure', message, { target: id.text, details: error && [error] });
}
