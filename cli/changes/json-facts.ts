import { isObject, type Json, property, readJson } from '../../shared/model/json.js';
import { caseless } from '../../shared/model/resource-id.js';
import { declaredParameters } from '../../shared/model/template-parameters.js';

/** What a change set needs to know of a JSON file. */
export interface JsonFacts {
  hasResources: boolean;
  /** Whether it is a template by more than having `resources`, as a file of some other tool may. */
  isTemplate: boolean;
  /** In lower case, as `azops` or `bicep`. */
  generator?: string;
  /** The shape in which AzOps pulls a policy definition. */
  wrapsResource: boolean;
  needsParameters: boolean;
  firstResourceType?: string;
}

const textOf = (value: Json | undefined): string | undefined => (typeof value === 'string' ? value : undefined);
const at = (value: Json, ...path: string[]): Json | undefined => path.reduce<Json | undefined>(property, value);

export function jsonFactsOf(bytes: Buffer, path: string): JsonFacts {
  const value = quickly(bytes) ?? readJson(bytes, path);
  const resources = property(value, 'resources');
  const hasResources = typeof resources === 'object' && resources !== null;
  const first = Object.values(hasResources ? resources : []).find((each) => property(each, 'existing') !== true);
  const generator = textOf(at(value, 'metadata', '_generator', 'name'));
  const schema = textOf(property(value, '$schema'));
  return {
    hasResources,
    isTemplate: hasResources && (schema === undefined ? Array.isArray(resources) : /deploymentTemplate/i.test(schema)),
    generator: generator && caseless(generator),
    wrapsResource: isObject(at(value, 'parameters', 'input', 'value')),
    needsParameters:
      hasResources && isObject(value) && [...declaredParameters(value).values()].some(({ required }) => required),
    firstResourceType: textOf(property(first, 'type')),
  };
}

/** The native parser is many times faster, and what it lets through is caught when the file is read to be deployed. */
function quickly(bytes: Buffer): Json | undefined {
  try {
    return JSON.parse(String(bytes));
  } catch {
    return undefined;
  }
}
