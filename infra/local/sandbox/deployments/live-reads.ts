import { deploymentType } from '../arm-id.js';
import type { Cloud } from '../cloud.js';
import type { JsonObject } from '../json.js';
import { authorise } from '../resources/authorise.js';
import { callAction } from '../resources/call-action.js';
import { requireResource } from '../resources/find.js';
import { viewResource } from '../resources/view.js';
import type { DeploymentRecord } from '../state/deployment-records.js';
import { TemplateError } from '../template/errors.js';
import type { Session } from '../template/frame.js';
import type { Fetch, Read } from '../template/reader.js';
import { describeTarget } from './describe.js';
import type { ExtensibleRun } from './extensible-run.js';
import { requireDeployment } from './history.js';
import type { OperationLog } from './operation-log.js';
import { viewDeployment } from './view.js';

/**
 * Answers a running template's `reference()` and `list*()` calls, and records each distinct call as an operation.
 * `modules` holds its own finished nested deployments, whose records another deployment may have replaced since.
 */
export function liveReads(
  cloud: Cloud,
  log: OperationLog,
  { secrets, principalId }: Session,
  modules: Map<string, DeploymentRecord>,
  extensible: ExtensibleRun,
): Fetch {
  const answer = ({ id, action, apiVersion }: Read): JsonObject => {
    if (action) authorise(cloud, principalId, id, `${action}/action`);
    if (id.typeKey === deploymentType) {
      const record = modules.get(id.key) ?? requireDeployment(cloud, id);
      secrets.include(record.secrets);
      const wantsSecureOutputs = action?.toLowerCase() === 'listoutputswithsecurevalues';
      return wantsSecureOutputs ? (record.outputsWithSecureValues ?? {}) : viewDeployment(record, apiVersion);
    }
    if (action) return callAction(cloud, id, action);
    const resource = requireResource(cloud, id);
    secrets.include(resource.secrets);
    return viewResource(cloud, resource);
  };

  const recorded = new Set<string>();
  return (read) => {
    if (!read.id) {
      const body = extensible.bodyOf(read.declared);
      if (!body) throw new TemplateError(`${read.declared.label} is referred to, but was not deployed.`);
      return body;
    }
    const { id, apiVersion, action } = read;
    const key = `${id.key}|${apiVersion}|${action}`;
    if (!read.needsCall || recorded.has(key)) return answer(read);
    const operation = log.open(action ? 'Action' : 'Read', { ...describeTarget(id), actionName: action, apiVersion });
    try {
      const result = answer(read);
      operation.succeed(200);
      recorded.add(key);
      return result;
    } catch (error) {
      operation.fail(error);
      throw error;
    }
  };
}
