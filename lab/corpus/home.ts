/** Where a trial deploys. */
export const subscriptionId = '00000000-0000-0000-0000-000000000000';
const groupName = 'corpus';
export const managementGroupName = 'corpus';
export const location = 'westeurope';

export const subscription = `/subscriptions/${subscriptionId}`;
export const group = `${subscription}/resourceGroups/${groupName}`;
export const managementGroup = `/providers/Microsoft.Management/managementGroups/${managementGroupName}`;
