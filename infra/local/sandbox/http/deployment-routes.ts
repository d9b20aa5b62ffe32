import { ArmError, toArmError, unsupported } from '../arm-error.js';
import { type ArmId, deploymentType, isScope, stackType, tryParseId } from '../arm-id.js';
import type { Cloud } from '../cloud.js';
import { summariseTemplate } from '../deployments/describe.js';
import type { Downloads } from '../deployments/downloads.js';
import { deploymentActive, requireDeployment } from '../deployments/history.js';
import { downloadLinks, preflight } from '../deployments/preflight.js';
import { DeploymentRun } from '../deployments/run.js';
import { viewDeployment, viewOperation } from '../deployments/view.js';
import { diagnosticsOf, predictChanges } from '../deployments/what-if.js';
import { pollSeconds, recordDeleteSeconds, validationSeconds } from '../providers/timings.js';
import { requireScopes } from '../resources/find.js';
import { lockAgainstDelete, requireNoReadOnlyLock } from '../resources/locks.js';
import { deploymentFor } from '../stacks/request.js';
import { isActive } from '../state/deployment-records.js';
import { type ArmCall, errorReply, jsonBody, ok, pollUrl, type Reply } from './exchange.js';
import { page } from './paging.js';

export class DeploymentRoutes {
  /** Not stored: a validation's result shows the parameters, and a caller can simply validate again. */
  readonly #results = new Map<string, { dueAt: number; reply: Reply }>();

  constructor(private readonly cloud: Cloud) {}

  list(call: ArmCall): Reply {
    const { cloud } = this;
    requireScopes(cloud, call.id);
    const filter = call.url.searchParams.get('$filter');
    const state = filter && /^provisioningState eq '(\w+)'$/i.exec(filter)?.[1];
    if (filter && !state) throw unsupported(`the $filter '${filter}'`);
    const records = cloud.deployments.at(call.id).filter((record) => !state || record.state === state);
    return page(
      cloud,
      call,
      records,
      ({ id }) => id.key,
      (record) => viewDeployment(record, call.apiVersion),
    );
  }

  answer(call: ArmCall, id: ArmId): Reply {
    if (!id.parent || !isScope(id.parent))
      throw new ArmError(400, 'InvalidDeployment', `'${id.parent?.text}' is not a deployment scope.`);
    // Validation changes nothing, but a lock goes by the method.
    if (call.method === 'POST') requireNoReadOnlyLock(this.cloud, id);
    const item = call.id.key === id.key ? [] : [call.id.typeKey.slice(id.typeKey.length + 1), '{name}'];
    const route = [...item, ...call.rest].join('/');
    switch (`${call.method} /${route.toLowerCase()}`) {
      case 'PUT /':
        return this.#create(call, id);
      case 'GET /':
        return ok(viewDeployment(requireDeployment(this.cloud, id), call.apiVersion));
      case 'HEAD /':
        requireDeployment(this.cloud, id);
        return { status: 204 };
      case 'DELETE /':
        return this.#delete(call, id);
      case 'POST /validate':
        return this.cloud.settings.validateAsync
          ? this.#later(call, id, () => this.#validate(call, id))
          : this.#validate(call, id);
      case 'POST /whatif':
        return this.#later(call, id, () => this.#whatIf(call, id));
      case 'GET /operationresults/{name}':
        return this.#result(call);
      case 'POST /exporttemplate':
        return this.#export(id);
      case 'POST /cancel':
        return this.#cancel(id);
      case 'GET /operations':
        return this.#operations(call, id);
      case 'GET /operations/{name}':
        return this.#operation(call, id);
      case 'GET /operationstatuses/{name}':
        return this.#status(call, id);
      default:
        throw unsupported(`${call.method} '${route}' on a deployment`);
    }
  }

  #create(call: ArmCall, id: ArmId): Reply {
    const { cloud } = this;
    const { template, session } = preflight(
      cloud,
      { id, body: jsonBody(call), depth: 0 },
      call.principalId,
      call.downloads,
    );
    const status = cloud.deployments.get(id) ? 200 : 201;
    const { record } = new DeploymentRun(cloud, template, session, call.correlationId);
    // Recorded traffic has no Retry-After here, nor on the status URL.
    const headers = { 'azure-asyncoperation': pollUrl(call, `${id.text}/operationStatuses/${record.runId}`) };
    return { status, body: viewDeployment(record, call.apiVersion), headers };
  }

  #status(call: ArmCall, id: ArmId): Reply {
    const record = requireDeployment(this.cloud, id);
    if (record.runId !== call.id.name.toLowerCase()) throw operationNotFound(call);
    return ok({ status: record.state, error: record.error });
  }

  #validate(call: ArmCall, id: ArmId): Reply {
    const { template, resourceIds, diagnostics } = preflight(
      this.cloud,
      { id, body: jsonBody(call), depth: 0 },
      call.principalId,
      call.downloads,
    );
    const { echoed, ...summary } = summariseTemplate(template);
    return ok({
      id: id.text,
      name: id.name,
      type: 'Microsoft.Resources/deployments',
      properties: {
        ...echoed,
        ...summary,
        mode: 'Incremental',
        provisioningState: 'Succeeded',
        timestamp: this.cloud.timer.timestamp(),
        duration: 'PT0S',
        correlationId: call.correlationId,
        validatedResources: resourceIds.map((resourceId) => ({ id: resourceId })),
        diagnostics: diagnostics.length > 0 ? diagnostics : undefined,
      },
    });
  }

  /** A template's fault is the result of a what-if, and not the status of its answer. */
  #whatIf(call: ArmCall, id: ArmId): Reply {
    const request = { id, body: jsonBody(call), depth: 0 };
    try {
      const checked = preflight(this.cloud, request, call.principalId, call.downloads);
      const properties = {
        correlationId: call.correlationId,
        changes: predictChanges(this.cloud, checked),
        diagnostics: diagnosticsOf(checked),
      };
      return ok({ status: 'Succeeded', properties });
    } catch (error) {
      return ok({ status: 'Failed', error: toArmError(error).body });
    }
  }

  #later(call: ArmCall, id: ArmId, work: () => Reply): Reply {
    requireScopes(this.cloud, id.parent);
    let reply: Reply;
    try {
      reply = work();
    } catch (error) {
      reply = errorReply(toArmError(error));
    }
    return this.#answerLater(call, id, validationSeconds, reply);
  }

  #answerLater(call: ArmCall, id: ArmId, seconds: number, reply: Reply): Reply {
    const name = this.cloud.newGuid();
    this.#results.set(name, { dueAt: this.cloud.timer.dueIn(seconds), reply });
    return accepted(pollUrl(call, `${id.text}/operationResults/${name}`));
  }

  #result(call: ArmCall): Reply {
    const result = this.#results.get(call.id.name.toLowerCase());
    if (!result) throw operationNotFound(call);
    return this.cloud.timer.now() < result.dueAt ? accepted(call.url.href) : result.reply;
  }

  #export(id: ArmId): Reply {
    const { template } = requireDeployment(this.cloud, id);
    if (!template) throw unsupported('exporting the template of a deployment from before its restart');
    return ok({ template });
  }

  #cancel(id: ArmId): Reply {
    const record = requireDeployment(this.cloud, id);
    if (!record.cancel) {
      const message = `The deployment '${id.name}' cannot be cancelled because it has provisioning state '${record.state}'.`;
      throw new ArmError(409, 'DeploymentCannotBeCancelled', message);
    }
    record.cancel();
    return { status: 204 };
  }

  #delete(call: ArmCall, id: ArmId): Reply {
    requireScopes(this.cloud, id.parent);
    const record = this.cloud.deployments.get(id);
    const refusal = record && isActive(record) ? deploymentActive(record) : lockAgainstDelete(this.cloud, id);
    if (refusal) throw refusal;
    if (!record) return { status: 204 };
    const { deployments, timer } = this.cloud;
    deployments.save({ ...record, state: 'Deleting' });
    timer.after(recordDeleteSeconds, () => {
      if (deployments.get(id)?.runId === record.runId) deployments.remove(id);
    });
    return this.#answerLater(call, id, recordDeleteSeconds, { status: 204 });
  }

  #operations(call: ArmCall, id: ArmId): Reply {
    const record = requireDeployment(this.cloud, id);
    const operations = this.cloud.deployments.operationsOf(record);
    return page(
      this.cloud,
      call,
      operations,
      ({ operationId }) => operationId,
      (operation) => viewOperation(record, operation, call.apiVersion),
    );
  }

  #operation(call: ArmCall, id: ArmId): Reply {
    const record = requireDeployment(this.cloud, id);
    const operation = this.cloud.deployments
      .operationsOf(record)
      .find(({ operationId }) => operationId === call.id.name.toUpperCase());
    if (!operation) throw operationNotFound(call);
    return ok(viewOperation(record, operation, call.apiVersion));
  }
}

/** Gives nothing, and takes no time, unless the call submits a deployment that may have links. */
export function downloadsFor(
  cloud: Cloud,
  path: string,
  bodyText: string,
  principalId: string,
): Promise<Downloads> | undefined {
  const id = tryParseId(path.replace(/\/$/, '')) ?? tryParseId(path.replace(/\/(validate|whatIf)\/?$/i, ''));
  const isStack = id?.typeKey === stackType;
  if (!id || !(isStack || id.typeKey === deploymentType) || !/(template|parameters)Link/i.test(bodyText))
    return undefined;
  try {
    const body = jsonBody({ bodyText });
    return downloadLinks(cloud, isStack ? deploymentFor(id, body, 'stack') : { id, body, depth: 0 }, principalId);
  } catch {
    // The call itself reports a body that cannot be read.
    return undefined;
  }
}

const accepted = (location: string): Reply => ({ status: 202, headers: { location }, retryAfterSeconds: pollSeconds });

function operationNotFound({ id }: ArmCall): ArmError {
  return new ArmError(404, 'DeploymentOperationNotFound', `The operation '${id.name}' could not be found.`);
}
