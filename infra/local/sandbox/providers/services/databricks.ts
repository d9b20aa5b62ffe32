import { ArmError } from '../../arm-error.js';
import { type ArmId, tryParseId } from '../../arm-id.js';
import { sameText, textAt } from '../../json.js';
import type { Resource } from '../../state/resource-store.js';
import { typeKeyOf } from '../by-type.js';
import { type Lifecycle, propertyOf, withProperties } from '../lifecycle.js';

function managedGroupOf({ body }: Resource): ArmId | undefined {
  const id = tryParseId(textAt(body, 'properties.managedResourceGroupId') ?? '');
  return id?.kind === 'group' ? id : undefined;
}

export const databricksWorkspace: Lifecycle = {
  admit: (written) => withProperties(written, { isUcEnabled: propertyOf(written, 'isUcEnabled') ?? true }).body,
  afterWrite(workspace, { resources }) {
    const id = managedGroupOf(workspace);
    if (!id || resources.get(id)) return {};
    return {
      writes: [{ id, body: { location: workspace.body.location, managedBy: workspace.id.text, properties: {} } }],
    };
  },
  afterDelete(workspace, { resources }, isForced) {
    const id = managedGroupOf(workspace);
    const isOwn = id && sameText(textAt(resources.get(id)?.body, 'managedBy') ?? '', workspace.id.text);
    // The group holds Unity Catalog's data, which Databricks keeps unless it is told otherwise.
    const keepsData = propertyOf(workspace, 'isUcEnabled') === true && !isForced;
    return { removes: isOwn && !keepsData ? [id] : [] };
  },
};

export const possiblyManagedGroup: Lifecycle = {
  refuseDelete({ id, body }, { resources }) {
    const manager = tryParseId(textAt(body, 'managedBy') ?? '');
    if (manager?.typeKey !== typeKeyOf('Databricks/workspaces') || !resources.get(manager)) return undefined;
    const message = `A deny assignment that Azure Databricks made for '${manager.text}' forbids deleting '${id.text}'.`;
    return new ArmError(403, 'DenyAssignmentAuthorizationFailed', message);
  },
};
