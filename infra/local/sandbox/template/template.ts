import { type ArmId, deploymentType, isScope, tenantScope } from '../arm-id.js';
import {
  asArray,
  asObject,
  field,
  isObject,
  type Json,
  type JsonObject,
  mapMembers,
  members,
  omit,
  textAt,
} from '../json.js';
import { type Declared, idOf, unrollResources } from './declarations.js';
import { TemplateDefinitions } from './definitions.js';
import { Directory } from './directory.js';
import { ifKnown, notYetKnown, TemplateError, within } from './errors.js';
import { evaluate, evaluateCondition, evaluateKnown, evaluateLoop } from './evaluate.js';
import type { Frame, Session } from './frame.js';
import { collectSteps, type Step } from './graph.js';
import { limits, requireAtMost } from './limits.js';
import { createReader, type Fetch } from './reader.js';
import { Types } from './types.js';

/** A deployment as it was asked for, over HTTP or by a parent template. */
export interface DeploymentRequest {
  readonly id: ArmId;
  readonly body: JsonObject;
  /** 0 for a deployment that is not nested. */
  readonly depth: number;
  /** With outer evaluation, the template's expressions belong to its parent. */
  readonly outerFrame?: Frame;
  /** What a `relativePath` starts from: where the template, or the nearest linked one around it, came from. */
  readonly origin?: TemplateOrigin;
}

export type TemplateOrigin =
  { kind: 'uri'; uri: string; queryString?: string } | { kind: 'spec'; id: string; path?: string };

export interface Outputs {
  /** As the record shows them, secure ones without a value. */
  shown: JsonObject;
  values: JsonObject;
}

/** Members of a resource declaration that are instructions to ARM, and never reach the provider. */
const directives = [
  'type',
  'apiVersion',
  'name',
  'condition',
  'copy',
  'dependsOn',
  'scope',
  'subscriptionId',
  'resourceGroup',
  'resources',
  'existing',
  'import',
  'extension',
  'comments',
  'metadata',
];

/** A template bound to its parameters and checked as far as it can be before anything is deployed. */
export class Template {
  readonly source: JsonObject;
  readonly shownParameters: JsonObject;
  readonly resources: Declared[];
  /** Each after its prerequisites. */
  readonly steps: Step[];
  readonly #home: ArmId;
  readonly #frame: Frame;
  readonly #directory: Directory;

  constructor(
    readonly request: DeploymentRequest,
    private readonly session: Session,
  ) {
    const { id, body, depth, outerFrame } = request;
    requireAtMost(depth, limits.nestedDeploymentDepth, 'levels of nested deployments');
    const properties = field(body, 'properties');
    this.source = requireTemplate(field(properties, 'template'));
    this.#home = id.parent ?? tenantScope;

    const template = { contentVersion: field(this.source, 'contentVersion'), metadata: field(this.source, 'metadata') };
    const deployment = {
      name: id.name,
      location: field(body, 'location'),
      properties: { template, templateLink: field(properties, 'templateLink'), mode: 'Incremental' },
    };
    const supplied = asObject(field(properties, 'parameters'));
    if (outerFrame) {
      this.shownParameters = {};
      this.#frame = outerFrame;
    } else {
      const definitions = new TemplateDefinitions(this.source, supplied, this.#home, deployment, session);
      this.shownParameters = definitions.shownParameters;
      this.#frame = { definitions, loops: [] };
    }

    const declarations = unrollResources(this.source, this.#home, this.#frame);
    this.resources = declarations.resources;
    this.#directory = new Directory(declarations);
    this.steps = collectSteps(this.resources, (resource) => this.#toStep(resource));
  }

  /** The body of the resource's PUT. A nested deployment's template is left out. */
  bodyOf(resource: Declared, fetch: Fetch): JsonObject {
    let body = omit(resource.source, ...directives);
    if (isDeployment(resource)) {
      body = { ...omit(body, 'properties'), properties: omit(asObject(field(body, 'properties')), 'template') };
    }
    return within(resource.label, () => asObject(evaluate(body, this.#reading(resource.frame, fetch))));
  }

  /** The same body before a deployment: an expression whose value is not yet known stays as it is written. */
  predictedBodyOf(resource: Declared, fetch: Fetch): JsonObject {
    return asObject(evaluateKnown(omit(resource.source, ...directives), this.#reading(resource.frame, fetch)));
  }

  nestedRequest(resource: Declared, fetch: Fetch): DeploymentRequest {
    const id = idOf(resource);
    if (!id.parent || !isScope(id.parent))
      throw new TemplateError(`${resource.label} cannot be deployed to a resource.`);
    const body = this.bodyOf(resource, fetch);
    const defaultScope = field(this.source, 'languageVersion') ? 'inner' : 'outer';
    const isOuter =
      (textAt(body, 'properties.expressionEvaluationOptions.scope') ?? defaultScope).toLowerCase() !== 'inner';
    let template = field(field(resource.source, 'properties'), 'template');
    // A template that an expression yields has already been through the parent, so what is left in it is its own.
    const isComputed = typeof template === 'string';
    if (typeof template === 'string') template = evaluate(template, this.#reading(resource.frame, fetch));
    return {
      id,
      body: { ...body, properties: { ...asObject(field(body, 'properties')), template } },
      depth: this.request.depth + 1,
      outerFrame: isOuter && template && !isComputed ? resource.frame : undefined,
      origin: this.request.origin,
    };
  }

  outputs(fetch: Fetch): Outputs | undefined {
    const declared = field(this.source, 'outputs');
    if (!isObject(declared)) return undefined;
    const frame = this.#reading(this.#frame, fetch);
    const types = new Types(this.source, this.session);
    const place = (name: string): string => `The template output '${name}'`;
    const values = mapMembers(declared, (output, name) =>
      within(place(name), () => {
        if (!evaluateCondition(output, frame)) return undefined;
        const loop = field(output, 'copy');
        return loop ? evaluateLoop(loop, undefined, frame) : evaluate(field(output, 'value') ?? null, frame);
      }),
    );
    const shown = mapMembers(values, (value, name) =>
      within(place(name), () => types.present({ ...asObject(field(declared, name)), nullable: true }, value)),
    );
    return { shown, values };
  }

  #reading(frame: Frame, fetch: Fetch): Frame {
    return { ...frame, reader: createReader(this.#directory, this.#home, fetch) };
  }

  #toStep(resource: Declared): Step {
    const dependsOn = within(resource.label, () => {
      if (!resource.extensible) idOf(resource);
      const names = evaluate(field(resource.source, 'dependsOn') ?? [], resource.frame);
      if (!Array.isArray(names)) throw new TemplateError("'dependsOn' must be an array.");
      return asArray(names)
        .flat()
        .flatMap((name) => {
          if (typeof name !== 'string') throw new TemplateError("'dependsOn' must hold strings.");
          // With outer evaluation, `resourceId()` answers for the parent's scope rather than this one.
          return this.#directory.dependencies(name, this.request.outerFrame !== undefined);
        });
    });
    this.session.budget.spend(dependsOn.length / 10);
    // A dry run finds the body's errors, and what it reads.
    const reads: Step['reads'] = [];
    const note: Fetch = (read) => {
      reads.push(read);
      throw notYetKnown;
    };
    if (!resource.isExisting || resource.extensible) ifKnown(() => this.bodyOf(resource, note));
    return { resource, dependsOn: [...new Set([...dependsOn, ...resource.previousBatch])], reads };
  }
}

export function isDeployment(resource: Declared): boolean {
  return !resource.isExisting && !resource.extensible && idOf(resource).typeKey === deploymentType;
}

function requireTemplate(template: Json | undefined): JsonObject {
  if (!isObject(template)) throw new TemplateError('The template must be a JSON object.');
  for (const required of ['$schema', 'contentVersion', 'resources']) {
    if (!field(template, required))
      throw new TemplateError(`Required property '${required}' is not found in the template.`);
  }
  const version = field(template, 'languageVersion');
  if (version !== undefined && !/^(1\.\d+-experimental|2\.\d(-experimental)?)$/.test(String(version))) {
    throw new TemplateError(`The sandbox does not support languageVersion ${JSON.stringify(version)}.`);
  }
  const resources = field(template, 'resources');
  if (!Array.isArray(resources) && !(version && isObject(resources))) {
    throw new TemplateError("'resources' must be an array, or an object in languageVersion 2.0.");
  }
  requireAtMost(members(asObject(field(template, 'outputs'))).length, limits.outputs, 'outputs');
  return template;
}
