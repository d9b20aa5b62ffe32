import type { ArmId } from '../arm-id.js';
import { asArray, field, isObject, type Json, type JsonObject, members, textAt } from '../json.js';
import { TemplateError, within } from './errors.js';
import { evaluate, evaluateCondition, evaluateToText, loopIndexes } from './evaluate.js';
import { type ExtensibleType, extensibleTypeOf } from './extensions.js';
import type { Frame } from './frame.js';
import { limits, requireAtMost } from './limits.js';
import { placeResource, qualify } from './placement.js';

/** One resource of a template, after its loop has been unrolled. */
export interface Declared {
  /** How errors name it. */
  readonly label: string;
  /** In languageVersion 2.0: `name`, or `name[3]` in a loop. */
  readonly symbol?: string;
  /** The names under which its whole loop can be depended on. */
  readonly collections: string[];
  readonly source: JsonObject;
  readonly frame: Frame;
  readonly isEnabled: boolean;
  readonly isExisting: boolean;
  readonly apiVersion: string;
  /** An error for a resource that is disabled or only referred to. It matters only if something needs the id. */
  readonly id: ArmId | TemplateError;
  /** Set for a resource of a Bicep extension, whose `id` is always an error. */
  readonly extensible?: ExtensibleType;
  /** The batch of a serial loop that has to finish first. */
  readonly previousBatch: Declared[];
}

export interface Declarations {
  resources: Declared[];
  /** Every loop's names, those of empty loops too, in lower case. */
  collections: Set<string>;
}

export function idOf(resource: Declared): ArmId {
  if (resource.id instanceof TemplateError) throw resource.id;
  return resource.id;
}

export function knownId(resource: Declared): ArmId | undefined {
  return resource.id instanceof TemplateError ? undefined : resource.id;
}

export function unrollResources(template: JsonObject, home: ArmId, outerFrame: Frame): Declarations {
  const resources: Declared[] = [];
  const allCollections = new Set<string>();

  const addAll = (list: Json | undefined, frame: Frame, parent?: Declared): void => {
    const entries = isObject(list) ? members(list) : asArray(list).map((source) => [undefined, source] as const);
    for (const [symbol, source] of entries) {
      const label = `The template resource '${symbol ?? textAt(source, 'name') ?? ''}'`;
      if (!isObject(source)) throw new TemplateError(`${label} must be an object.`);
      const instances = within(label, () => unroll(source, symbol, label, frame, parent));
      for (const instance of instances) {
        resources.push(instance);
        requireAtMost(resources.length, limits.resources, 'resources in a template');
        addAll(field(source, 'resources'), instance.frame, instance);
      }
    }
  };

  const unroll = (
    source: JsonObject,
    symbol: string | undefined,
    label: string,
    frame: Frame,
    parent?: Declared,
  ): Declared[] => {
    const loop = field(source, 'copy');
    const common = { label, source };
    if (!loop)
      return [
        { ...common, ...identify(template, source, home, frame, parent), symbol, collections: [], previousBatch: [] },
      ];

    const name = evaluateToText(field(loop, 'name'), frame, 'The name of a copy loop');
    const collections = [...new Set([name, symbol ?? name].map((text) => text.toLowerCase()))];
    for (const collection of collections) allCollections.add(collection);
    const batchSize = batchSizeOf(loop, frame);
    const instances: Declared[] = [];
    for (const index of loopIndexes(loop, frame)) {
      const batchStart = index - (index % batchSize);
      instances.push({
        ...common,
        ...identify(
          template,
          source,
          home,
          { ...frame, loops: [...frame.loops, { name, index, needsName: false }] },
          parent,
        ),
        symbol: symbol && `${symbol}[${index}]`,
        collections,
        previousBatch: instances
          .slice(0, batchStart)
          .filter(({ isEnabled }) => isEnabled)
          .slice(-batchSize),
      });
    }
    return instances;
  };

  addAll(field(template, 'resources'), outerFrame);
  outerFrame.definitions.session.budget.countResources(resources.length);
  return { resources, collections: allCollections };
}

function batchSizeOf(loop: Json, frame: Frame): number {
  const mode = evaluateToText(field(loop, 'mode') ?? 'parallel', frame, 'The mode of a copy loop').toLowerCase();
  if (mode === 'parallel') return limits.copyCount;
  const size = evaluate(field(loop, 'batchSize') ?? 1, frame);
  if (mode === 'serial' && typeof size === 'number' && Number.isInteger(size) && size > 0) return size;
  throw new TemplateError("A copy loop's mode must be 'parallel' or 'serial', and its batchSize a positive integer.");
}

type Identity = Pick<Declared, 'frame' | 'isEnabled' | 'isExisting' | 'apiVersion' | 'id' | 'extensible'>;

function identify(
  template: JsonObject,
  source: JsonObject,
  home: ArmId,
  frame: Frame,
  parent: Declared | undefined,
): Identity {
  const isEnabled = evaluateCondition(source, frame);
  const isExisting = field(source, 'existing') === true;
  try {
    const extensible = extensibleTypeOf(template, source, frame);
    if (extensible) {
      const id = new TemplateError(`A resource of the extension '${extensible.extension.alias}' has no resource id.`);
      return { frame, isEnabled, isExisting, apiVersion: extensible.apiVersion, id, extensible };
    }
    const apiVersion = evaluateToText(field(source, 'apiVersion'), frame, "The resource's apiVersion");
    const { type, name } = qualify(source, frame, parent && knownId(parent));
    return { frame, isEnabled, isExisting, apiVersion, id: placeResource(source, type, name, home, frame) };
  } catch (error) {
    if (!(error instanceof TemplateError) || (isEnabled && !isExisting)) throw error;
    return { frame, isEnabled, isExisting, apiVersion: '', id: error };
  }
}
