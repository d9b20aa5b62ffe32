// A Bicep extension, such as Microsoft Graph or Kubernetes, deploys resources that have no ARM id.
import { field, type JsonObject, textAt } from '../json.js';
import { TemplateError } from './errors.js';
import { evaluateToText } from './evaluate.js';
import type { Frame } from './frame.js';

export type ExtensibleType = {
  extension: { alias: string; name: string; version: string };
  resourceType: string;
  apiVersion: string;
};

/** Nothing for one of ARM's own resources. languageVersion 2.0 says `import`, and later ones say `extension`. */
export function extensibleTypeOf(template: JsonObject, source: JsonObject, frame: Frame): ExtensibleType | undefined {
  const alias = textAt(source, 'extension') ?? textAt(source, 'import');
  if (!alias) return undefined;
  const declared = field(field(template, 'extensions') ?? field(template, 'imports'), alias);
  const [name, version] = [textAt(declared, 'name') ?? textAt(declared, 'provider'), textAt(declared, 'version')];
  if (!name || !version) throw new TemplateError(`The extension '${alias}' is not declared with a name and a version.`);
  if (name === 'AzureResourceManager') return undefined;
  const [resourceType, apiVersion] = evaluateToText(field(source, 'type'), frame, "The resource's type").split('@');
  if (!resourceType || !apiVersion) throw new TemplateError("An extension's type must have the form 'type@version'.");
  return { extension: { alias, name, version }, resourceType, apiVersion };
}
