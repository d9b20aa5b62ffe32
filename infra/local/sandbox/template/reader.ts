import { type ArmId, fullName, tryParseId } from '../arm-id.js';
import { field, type Json, type JsonObject } from '../json.js';
import { type Declared, idOf } from './declarations.js';
import type { Directory } from './directory.js';
import { mapAll, TemplateError } from './errors.js';
import type { ResourceReader } from './frame.js';

/** One use of `reference()` or of a `list*()` function. */
export interface Read {
  readonly id: ArmId;
  readonly apiVersion: string;
  /** The resource of this template that it means, if any. */
  readonly declared?: Declared;
  /** Such as `listKeys`. Absent for `reference()`. */
  readonly action?: string;
  /** False when ARM can use the answer to the template's own PUT instead of making a call. */
  readonly needsCall: boolean;
}

/** A `reference()` to a resource of a Bicep extension. */
export interface ExtensibleRead {
  readonly id?: undefined;
  readonly declared: Declared;
}

/** Returns the resource's body or the action's result. */
export type Fetch = (read: Read | ExtensibleRead) => JsonObject;

export function createReader(directory: Directory, home: ArmId, fetch: Fetch): ResourceReader {
  const resolve = (target: string, apiVersion: string | undefined): Read => {
    const declared = directory.one(target);
    if (declared) return readOf(declared, apiVersion);
    const id = tryParseId(target.startsWith('/') ? target : `${home.text}/providers/${target}`);
    if (!id) throw new TemplateError(`The resource '${target}' is not defined in the template.`);
    if (!apiVersion)
      throw new TemplateError(`The reference to '${target}', which is not in the template, needs an API version.`);
    return { id, apiVersion, needsCall: true };
  };

  const referenceTo = (declared: Declared, apiVersion: string | undefined, isFull: boolean): Json =>
    reference(declared.extensible ? { declared } : readOf(declared, apiVersion), isFull);

  const reference = (read: Read | ExtensibleRead, isFull: boolean): Json => {
    const body = fetch(read);
    if (!isFull) return field(body, 'properties') ?? {};
    if (!read.id) return body;
    const { id, apiVersion } = read;
    return {
      ...body,
      apiVersion,
      subscriptionId: id.subscriptionId,
      resourceGroupName: id.groupName,
      resourceId: id.text,
    };
  };

  return {
    reference(target, apiVersion, isFull) {
      const declared = directory.one(target);
      return declared ? referenceTo(declared, apiVersion, isFull) : reference(resolve(target, apiVersion), isFull);
    },
    references(name, isFull) {
      const collection = directory.collection(name);
      if (!collection) throw new TemplateError(`The resource collection '${name}' is not defined in the template.`);
      const deployed = collection.filter(({ isEnabled }) => isEnabled);
      return mapAll(deployed, (declared) => referenceTo(declared, undefined, isFull));
    },
    list: (action, target, apiVersion) => fetch({ ...resolve(target, apiVersion), action, needsCall: true }),
    resourceInfo(symbol) {
      const { id, apiVersion } = resolve(symbol, undefined);
      return { id: id.text, name: fullName(id), type: id.type, apiVersion };
    },
  };
}

export function readOf(declared: Declared, apiVersion: string | undefined): Read {
  const needsCall = apiVersion !== undefined || declared.isExisting || !declared.isEnabled;
  return { id: idOf(declared), apiVersion: apiVersion ?? declared.apiVersion, declared, needsCall };
}
