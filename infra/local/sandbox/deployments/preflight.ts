import { ArmError, toArmError } from '../arm-error.js';
import { type ArmId, tenantScope } from '../arm-id.js';
import type { Cloud } from '../cloud.js';
import type { JsonObject } from '../json.js';
import { findResource, notFound, requireScopes } from '../resources/find.js';
import { Secrets } from '../secrets.js';
import { type Declared, idOf, knownId } from '../template/declarations.js';
import { ifKnown, notYetKnown, TemplateError, within } from '../template/errors.js';
import type { Session } from '../template/frame.js';
import type { Fetch } from '../template/reader.js';
import { type DeploymentRequest, isDeployment, Template } from '../template/template.js';
import { DownloadPending, Downloads } from './downloads.js';
import { withLinkedContent } from './linked-content.js';
import { requireWellFormed } from './request-checks.js';
import { createSession } from './session.js';

export interface Preflight {
  template: Template;
  session: Session;
  /** Everything that the deployment is predicted to write, nested deployments included. */
  resourceIds: string[];
  /** The same without the nested deployments, each with its body as far as that is known. */
  writes: { id: ArmId; body(): JsonObject }[];
  /** One for each nested deployment whose contents cannot be predicted. */
  diagnostics: JsonObject[];
  /** What Bicep extensions will write, which is in neither list. */
  extensible: Declared[];
}

const nothingIsDeployed: Fetch = () => {
  throw notYetKnown;
};

/** ARM's validation: expands the template and, as far as their parameters are known, its nested deployments. */
export function preflight(
  cloud: Cloud,
  request: DeploymentRequest,
  principalId: string,
  downloads?: Downloads,
): Preflight {
  requireScopes(cloud, request.id.parent);
  requireWellFormed(request);
  const secrets = new Secrets();
  try {
    const session = createSession(cloud, secrets, principalId, downloads);
    const template = new Template(withLinkedContent(request, session), session);
    const prediction = new Prediction(cloud, createSession(cloud, secrets, principalId, session.downloads));
    prediction.add(template);
    prediction.requireScopes();
    const { ids, writes, diagnostics, extensible } = prediction;
    return { template, session, resourceIds: [...ids.values()], writes, diagnostics, extensible };
  } catch (thrown) {
    if (thrown instanceof DownloadPending) throw thrown;
    const error = toArmError(thrown);
    // This answer is not stored, and ARM's has the whole link.
    if (error.body.code === 'InvalidContentLink') throw error;
    const { code, message } = secrets.redactError(error.body);
    throw new ArmError(
      error.status,
      code,
      error instanceof TemplateError ? `Deployment template validation failed: ${message}` : message,
    );
  }
}

/** Fetches every linked file that validation will ask for, so that the call can then be answered in one go. */
export async function downloadLinks(cloud: Cloud, request: DeploymentRequest, principalId: string): Promise<Downloads> {
  const downloads = new Downloads();
  for (;;) {
    try {
      preflight(cloud, request, principalId, downloads);
      return downloads;
    } catch (thrown) {
      // The call itself meets any other error again, and reports it.
      if (!(thrown instanceof DownloadPending)) return downloads;
      await thrown.arrived;
    }
  }
}

class Prediction {
  readonly ids = new Map<string, string>();
  readonly writes: Preflight['writes'] = [];
  readonly diagnostics: JsonObject[] = [];
  readonly extensible: Declared[] = [];
  readonly #plannedScopes = new Map<string, JsonObject>();
  readonly #targetScopes: ArmId[] = [];
  readonly #session: Session;

  constructor(
    private readonly cloud: Cloud,
    live: Session,
  ) {
    this.#session = {
      ...live,
      describeScope: (scope) => {
        if (findResource(cloud, scope)) return live.describeScope(scope);
        const planned = this.#plannedScopes.get(scope.key);
        if (!planned) throw notYetKnown;
        return planned;
      },
      readVaultSecret: () => {
        throw notYetKnown;
      },
    };
  }

  add(template: Template): void {
    for (const { resource } of template.steps.filter((step) => !step.resource.isExisting)) {
      if (resource.extensible) {
        this.extensible.push(resource);
        continue;
      }
      const id = idOf(resource);
      this.ids.set(id.key, id.text);
      if (isDeployment(resource)) this.#addNested(template, resource);
      else this.writes.push({ id, body: () => template.predictedBodyOf(resource, nothingIsDeployed) });
      if (id.kind === 'group') {
        const body = ifKnown(() => template.bodyOf(resource, nothingIsDeployed));
        if (body)
          this.#plannedScopes.set(id.key, { id: id.text, name: id.name, type: id.type, properties: {}, ...body });
      }
    }
    for (const id of listedExisting(this.cloud, template)) this.ids.set(id.key, id.text);
  }

  #addNested(parent: Template, resource: Declared): void {
    const id = idOf(resource);
    const request = ifKnown(() => parent.nestedRequest(resource, nothingIsDeployed));
    if (request) requireWellFormed(request);
    const place = `The nested deployment '${id.name}'`;
    const template =
      request &&
      ifKnown(() => within(place, () => new Template(withLinkedContent(request, this.#session), this.#session)));
    this.#targetScopes.push(id.parent ?? tenantScope);
    if (template) within(place, () => this.add(template));
    else {
      const message = `${place} was not validated, because it needs a value that is known only during deployment.`;
      this.diagnostics.push({ level: 'Warning', code: 'NestedDeploymentShortCircuited', target: id.text, message });
    }
  }

  /** A skipped module may create any group, so a missing one is certain only if none was skipped. */
  requireScopes(): void {
    if (this.diagnostics.length > 0) return;
    const missing = this.#targetScopes.find(
      (scope) => scope.kind === 'group' && !this.ids.has(scope.key) && !findResource(this.cloud, scope),
    );
    if (missing) throw notFound(missing);
  }
}

/** The `existing` resources that are reported as if they were deployed, when the settings ask for that. */
export function listedExisting(cloud: Cloud, template: Template): ArmId[] {
  if (!cloud.settings.listExistingAsOutputs) return [];
  return template.resources.flatMap(
    (resource) => (resource.isExisting && resource.isEnabled && knownId(resource)) || [],
  );
}
