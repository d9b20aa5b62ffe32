import { createHash } from 'node:crypto';
import { type ArmId, fullName, namespaceOf } from '../arm-id.js';
import { field, fingerprint, type JsonObject } from '../json.js';
import { idOf, knownId } from '../template/declarations.js';
import type { Template } from '../template/template.js';

export function describeTarget(id: ArmId): JsonObject {
  return { id: id.text, resourceType: id.type, resourceName: fullName(id) };
}

export type TemplateSummary = {
  /** The links and settings of the request that ARM repeats. */
  echoed: JsonObject;
  templateHash: string;
  parameters: JsonObject;
  providers: JsonObject[];
  dependencies: JsonObject[];
};

export function summariseTemplate(template: Template): TemplateSummary {
  const properties = field(template.request.body, 'properties');
  const names = ['templateLink', 'parametersLink', 'debugSetting', 'validationLevel'];
  return {
    echoed: Object.fromEntries(names.map((name) => [name, field(properties, name)])),
    templateHash: createHash('sha256').update(JSON.stringify(template.source)).digest().readBigUInt64BE().toString(),
    parameters: template.shownParameters,
    providers: providersOf(template),
    dependencies: dependenciesOf(template),
  };
}

function providersOf(template: Template): JsonObject[] {
  const ids = template.steps.flatMap(({ resource }) => (!resource.isExisting && knownId(resource)) || []);
  return [...new Set(ids.map(namespaceOf))].map((namespace) => {
    const types = new Set(ids.filter((id) => namespaceOf(id) === namespace).map(({ type }) => type));
    return { namespace, resourceTypes: [...types].map((type) => ({ resourceType: type.slice(namespace.length + 1) })) };
  });
}

/** One level only: a module is a single node. What is merely read appears too, marked by its `apiVersion`. */
function dependenciesOf(template: Template): JsonObject[] {
  return template.steps.flatMap(({ resource, dependsOn, reads }) => {
    if (resource.extensible) return [];
    const entries = [
      ...dependsOn.flatMap((dependency) => knownId(dependency) ?? []).map(describeTarget),
      ...reads
        .filter((read) => read.id !== undefined)
        .map(({ id, needsCall, apiVersion, action }) =>
          needsCall ? { ...describeTarget(id), actionName: action, apiVersion } : describeTarget(id),
        ),
    ];
    if (entries.length === 0) return [];
    const distinct = new Map(entries.map((entry) => [fingerprint(entry), entry]));
    return { dependsOn: [...distinct.values()], ...describeTarget(idOf(resource)) };
  });
}
