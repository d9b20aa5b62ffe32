import { ArmError } from '../arm-error.js';
import { deploymentType, isScope, lineage } from '../arm-id.js';
import type { Cloud } from '../cloud.js';
import { authorise } from '../resources/authorise.js';
import { describeSubscription } from '../tenant.js';
import { DeploymentRoutes } from './deployment-routes.js';
import { type ArmCall, actionOf, methodNotAllowed, ok, type Reply } from './exchange.js';
import { listCollection, listProviders, listTracked, showProvider } from './list-routes.js';
import { answerPoll } from './poll-routes.js';
import { answerAction, answerResource } from './resource-routes.js';
import { answerSoftDeleted } from './soft-delete-routes.js';
import { answerStacks } from './stack-routes.js';
import { requireAcceptedVersion } from './version-check.js';

/** Routes by the structure of the id in the path. Ids nest freely, so no list of patterns could. */
export class Router {
  readonly #deployments: DeploymentRoutes;

  constructor(private readonly cloud: Cloud) {
    this.#deployments = new DeploymentRoutes(cloud);
  }

  answer(call: ArmCall): Reply {
    const { cloud } = this;
    const { id, rest, method } = call;
    this.#authorise(call);
    const deployment = lineage(id).find(({ typeKey }) => typeKey === deploymentType);
    if (deployment) return this.#deployments.answer(call, deployment);
    const special =
      answerStacks(cloud, call) ??
      (method === 'GET' ? answerPoll(cloud, call) : undefined) ??
      answerSoftDeleted(cloud, call);
    if (special) return special;

    const isStored = id.kind !== 'tenant' && id.kind !== 'subscription';
    if (isStored && rest.length <= (method === 'POST' ? 1 : 0)) {
      requireAcceptedVersion(cloud, call, id.type);
      return method === 'POST' ? answerAction(cloud, call) : answerResource(cloud, call);
    }
    if (method !== 'GET') throw methodNotAllowed(call);
    return this.#answerList(call);
  }

  /** Comes first, so a denied caller learns nothing of locks, or of whether the resource exists. */
  #authorise(call: ArmCall): void {
    const { id, method, principalId } = call;
    if (method === 'PUT' || method === 'PATCH') authorise(this.cloud, principalId, id, 'write');
    else if (method === 'DELETE') authorise(this.cloud, principalId, id, 'delete');
    else if (method === 'POST') {
      const { owner, path } = actionOf(call);
      authorise(this.cloud, principalId, owner, `${path}/action`);
    }
  }

  #answerList(call: ArmCall): Reply {
    const { cloud } = this;
    const { id, rest } = call;
    const [first, namespace, typeName] = rest;
    const keyword = first?.toLowerCase();
    if (keyword === undefined && id.subscriptionId) return ok(describeSubscription(id.subscriptionId));
    if (keyword === 'providers' && rest.length <= 3) {
      if (namespace === undefined) return listProviders(cloud, call);
      if (typeName === undefined) return showProvider(cloud, call, namespace);
      const type = `${namespace}/${typeName}`;
      return type.toLowerCase() === deploymentType && isScope(id)
        ? this.#deployments.list(call)
        : listCollection(cloud, call, type);
    }
    if (rest.length === 1) {
      if (keyword === 'resources' && id.subscriptionId && isScope(id)) return listTracked(cloud, call);
      if (keyword === 'resourcegroups' && id.kind === 'subscription')
        return listCollection(cloud, call, 'Microsoft.Resources/resourceGroups');
      if (!['tenant', 'subscription', 'group'].includes(id.kind))
        return listCollection(cloud, call, `${id.type}/${first}`);
    }
    throw new ArmError(404, 'NotFound', `The sandbox has no route for '${call.url.pathname}'.`);
  }
}
