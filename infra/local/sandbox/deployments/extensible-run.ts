import type { Cloud } from '../cloud.js';
import { asObject, field, type JsonObject } from '../json.js';
import { type ExtensibleReference, referenceTo, withGeneratedIds } from '../providers/extensible.js';
import { extensibleSeconds } from '../providers/timings.js';
import type { Secrets } from '../secrets.js';
import type { Declared } from '../template/declarations.js';
import type { ExtensibleType } from '../template/extensions.js';
import type { OperationLog } from './operation-log.js';

/** One deployment's resources that belong to Bicep extensions. */
export class ExtensibleRun {
  readonly written: ExtensibleReference[] = [];
  readonly #bodies = new Map<Declared, JsonObject>();

  constructor(
    private readonly cloud: Cloud,
    private readonly log: OperationLog,
    private readonly secrets: Secrets,
  ) {}

  /** What `reference()` finds, once the resource has been written or read. */
  bodyOf(resource: Declared): JsonObject | undefined {
    return this.#bodies.get(resource);
  }

  /** Writes the resource, or reads an `existing` one. */
  start(resource: Declared, type: ExtensibleType, evaluate: () => JsonObject, onEnd: (isDone: boolean) => void): void {
    const kind = resource.isExisting ? 'Read' : 'Create';
    const target = { ...type, symbolicName: resource.symbol };
    let properties: JsonObject;
    try {
      properties = asObject(field(evaluate(), 'properties'));
    } catch (error) {
      this.log.open(kind, target).fail(error);
      this.cloud.timer.after(0, () => onEnd(false));
      return;
    }
    const reference = referenceTo(type, properties);
    const identifiers = this.secrets.redact(reference.identifiers);
    const operation = this.log.open(kind, { ...target, identifiers });
    this.cloud.timer.after(extensibleSeconds, () => {
      this.#bodies.set(resource, { properties: withGeneratedIds(reference, properties) });
      if (!resource.isExisting) this.written.push({ ...type, identifiers });
      operation.succeed(200);
      onEnd(true);
    });
  }
}
