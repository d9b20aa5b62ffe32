import { ArmError } from '../arm-error.js';
import { type ArmId, parseId } from '../arm-id.js';
import type { Cloud } from '../cloud.js';
import type { Downloads } from '../deployments/downloads.js';
import { preflight } from '../deployments/preflight.js';
import { DeploymentRun } from '../deployments/run.js';
import { asObject, field, type JsonObject, textAt } from '../json.js';
import { type ExtensibleReference, extensibleKey } from '../providers/extensible.js';
import { deploymentStartSeconds, stackSeconds } from '../providers/timings.js';
import { requireScopes } from '../resources/find.js';
import { normaliseLocation, requireWritable } from '../resources/write.js';
import type { DeploymentRecord } from '../state/deployment-records.js';
import type { ManagedResource, StackRecord } from '../state/stack-records.js';
import { denyStatusOf } from './deny.js';
import { deploymentFor, pickProperties, settingsOf } from './request.js';
import { advance, afterDepartures, type Caller, endRun, requireChangeable, startRun } from './runs.js';
import { unmanage } from './unmanage.js';

/** Starts a stack's creation or update, or throws the refusal and changes nothing. */
export function putStack(
  cloud: Cloud,
  id: ArmId,
  body: JsonObject,
  caller: Caller,
  downloads?: Downloads,
): StackRecord {
  requireScopes(cloud, id.parent);
  requireWritable(cloud, id);
  const { actionOnUnmanage, denySettings, bypassStackOutOfSyncError } = settingsOf(id, body);
  const earlier = cloud.stacks.get(id);
  if (earlier) requireChangeable(cloud, earlier, bypassStackOutOfSyncError === true);
  const location = id.parent?.kind === 'group' ? undefined : normaliseLocation(textAt(body, 'location'));
  if (earlier && earlier.location !== location)
    throw new ArmError(409, 'InvalidResourceLocation', `'${id.name}' already exists in '${earlier.location}'.`);

  const request = deploymentFor(id, body, deploymentName(cloud, id));
  const { template, session } = preflight(cloud, request, caller.principalId, downloads);
  const alsoListed = cloud.settings.stacksAlsoList;
  const run: DeploymentRun = new DeploymentRun(cloud, template, session, caller.correlationId, (record) =>
    cloud.timer.after(stackSeconds, () =>
      conclude(cloud, stack, record, [...run.writtenIds, ...alsoListed], run.writtenExtensible),
    ),
  );
  const { templateLink, parametersLink } = run.record.echoed ?? {};
  const stack: StackRecord = {
    createdBy: caller.principalId,
    createdAt: cloud.timer.now(),
    resources: [],
    ...earlier,
    ...startRun(cloud, id, caller),
    id: earlier?.id ?? id,
    state: 'initializing',
    location,
    tags: asObject(field(body, 'tags')),
    echoed: {
      ...pickProperties(body, 'description', 'deploymentScope', 'debugSetting'),
      parameters: run.record.parameters,
      parametersLink,
    },
    actionOnUnmanage,
    denySettings,
    outputs: undefined,
    isOutOfSync: undefined,
    exported: templateLink ? { templateLink } : { template: template.source },
    secrets: session.secrets,
  };
  cloud.stacks.save(stack);
  cloud.timer.after(deploymentStartSeconds, () =>
    advance(cloud, stack, { state: 'deploying', deploymentId: request.id.text }),
  );
  return stack;
}

/** The stack's name, the hour, and five random characters. */
function deploymentName(cloud: Cloud, { name }: ArmId): string {
  const hour = cloud.timer.timestamp().replace(/\D/g, '').slice(2, 10);
  return `${name.slice(0, 50)}-${hour}${cloud.newGuid().slice(-5)}`;
}

function conclude(
  cloud: Cloud,
  run: StackRecord,
  deployment: DeploymentRecord,
  written: string[],
  extensible: ExtensibleReference[],
): void {
  const listed = new Map<string, ManagedResource>();
  for (const id of written.map(parseId)) {
    listed.set(id.key, { id: id.text, status: 'managed', denyStatus: denyStatusOf(run, id) });
  }
  const unlisted = run.resources.filter(({ id }) => !listed.has(id.toLowerCase()));
  const resources = [...listed.values(), ...unlisted];
  const kept = new Set(extensible.map(extensibleKey));
  const departedExtensible = (run.extensible ?? []).filter((each) => !kept.has(extensibleKey(each)));
  if (deployment.state !== 'Succeeded') {
    const message = `One or more resources could not be deployed. Correlation id: '${run.correlationId}'.`;
    const details = deployment.error && [deployment.error];
    endRun(cloud, run, {
      resources,
      extensible: [...extensible, ...departedExtensible],
      error: { code: 'DeploymentStackDeploymentFailed', message, details },
    });
    return;
  }
  const stack =
    advance(cloud, run, {
      state: 'deletingResources',
      resources,
      extensible,
      departedExtensible,
      outputs: deployment.outputs,
    }) ?? run;
  const leaving = stack === run ? [] : unlisted.map(({ id }) => id);
  unmanage(cloud, stack, leaving, (departures) => endRun(cloud, stack, afterDepartures(stack, departures)));
}
