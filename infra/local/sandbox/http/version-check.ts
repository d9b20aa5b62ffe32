import { ArmError } from '../arm-error.js';
import type { Cloud } from '../cloud.js';
import { sameText, textAt } from '../json.js';
import type { ArmCall } from './exchange.js';

/** Only a type that the setting `apiVersions` names is checked: the sandbox does not know any real list in full. */
export function requireAcceptedVersion(cloud: Cloud, { id, apiVersion }: ArmCall, type: string): void {
  const accepted = Object.entries(cloud.settings.apiVersions).find(([other]) => sameText(other, type))?.[1].accepted;
  if (!accepted || accepted.some((version) => sameText(version, apiVersion))) return;
  if (sameText(type, 'Microsoft.Resources/resourceGroups')) {
    const message = `The api-version '${apiVersion}' is invalid. The supported versions are '${accepted.join(',')}'.`;
    throw new ArmError(400, 'InvalidApiVersionParameter', message);
  }
  // Clients read the versions out of this message, so it keeps ARM's format.
  const location = textAt(cloud.resources.get(id)?.body, 'location') ?? 'global';
  throw new ArmError(
    400,
    'NoRegisteredProviderFound',
    `No registered resource provider found for location '${location}' and API version '${apiVersion}' for type '${type.slice(type.indexOf('/') + 1)}'. The supported api-versions are '${accepted.join(', ')}'. The supported locations are '${location}'.`,
  );
}
