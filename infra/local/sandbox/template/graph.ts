import type { Declared } from './declarations.js';
import { TemplateError } from './errors.js';
import type { ExtensibleRead, Read } from './reader.js';

/** A resource that the deployment will write, or an `existing` one that it will read. */
export interface Step {
  readonly resource: Declared;
  /** From `dependsOn` and serial loops. It can name disabled resources. */
  readonly dependsOn: Declared[];
  readonly reads: (Read | ExtensibleRead)[];
}

/** The enabled resources that must be done before the step starts. */
export function prerequisitesOf({ dependsOn, reads }: Step): Declared[] {
  const all = new Set([...dependsOn, ...reads.flatMap(({ declared }) => declared ?? [])]);
  return [...all].filter(({ isEnabled }) => isEnabled);
}

/** The steps for everything written, and for the `existing` resources that those need. Refuses a cycle. */
export function collectSteps(resources: Declared[], toStep: (resource: Declared) => Step): Step[] {
  const steps = new Map<Declared, Step>();
  const onPath = new Set<Declared>();
  const visit = (resource: Declared): void => {
    if (onPath.has(resource))
      throw new TemplateError(`Circular dependency detected. ${resource.label} depends on itself.`);
    if (steps.has(resource)) return;
    const step = toStep(resource);
    onPath.add(resource);
    for (const prerequisite of prerequisitesOf(step)) visit(prerequisite);
    onPath.delete(resource);
    steps.set(resource, step);
  };
  for (const resource of resources) {
    // An output may refer to an extension's `existing` resource, and only a step can read one.
    if (resource.isEnabled && (!resource.isExisting || resource.extensible)) visit(resource);
  }
  return [...steps.values()];
}
