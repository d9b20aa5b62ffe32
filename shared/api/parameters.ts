import { isObject, type Json, type JsonObject, property } from '../model/json.js';
import type { Problem } from '../model/problem.js';
import { caseless } from '../model/resource-id.js';
import { declaredParameters } from '../model/template-parameters.js';
import { quoted } from '../model/validation.js';

export interface CheckedParameters {
  /** For ARM. */
  values: JsonObject;
  /** For storage and answers: a parameter with anything secure in it shows only its type. */
  shown: Record<string, JsonObject>;
  problems: Problem[];
}

/** Holds the given parameters against the template's declarations. Types and ranges are ARM's to check. */
export function checkParameters(template: JsonObject, given: JsonObject): CheckedParameters {
  const declared = declaredParameters(template);
  const values = new Map<string, Json>();
  const shown = new Map<string, JsonObject>();
  const problems: Problem[] = [];
  const report = (code: string, name: string, cause: string): void => {
    problems.push({ code, message: `Parameter ${quoted(name)} ${cause}.`, target: `properties.parameters.${name}` });
  };

  const mentioned = new Set<string>();
  for (const [name, entry] of Object.entries(given)) {
    const declaration = declared.get(caseless(name));
    const value = property(entry, 'value');
    const fields = isObject(entry)
      ? Object.keys(entry)
          .filter((field) => entry[field] !== null)
          .map(caseless)
      : [];
    if (mentioned.has(caseless(name))) report('InvalidParameter', name, 'is given twice');
    else if (!declaration) report('UnknownParameter', name, 'is not declared by the template');
    else if (fields.includes('reference') || fields.includes('expression')) {
      report('UnsupportedField', name, 'uses a Key Vault reference or an expression, which Ebb does not support yet');
    } else if (value === undefined || fields.some((field) => !['value', 'type', 'metadata'].includes(field))) {
      report('InvalidParameter', name, 'must have the form {"value": ...}');
    } else {
      values.set(name, { value });
      const isSecure = declaration.secureParts(value).length > 0;
      shown.set(name, { ...(declaration.type && { type: declaration.type }), ...(!isSecure && { value }) });
    }
    mentioned.add(caseless(name));
  }
  for (const [key, { name, required }] of declared) {
    if (required && !mentioned.has(key))
      report('MissingParameter', name, 'is required by the template, and has no value');
  }
  return { values: Object.fromEntries(values), shown: Object.fromEntries(shown), problems };
}
