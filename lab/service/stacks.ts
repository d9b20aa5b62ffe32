import type { DenySettings } from '../../shared/model/protection.js';
import type { ResourceId } from '../../shared/model/resource-id.js';
import { scopeId, stackId } from '../../shared/model/stack-address.js';

export interface Stack {
  /** Its name is in the id of each of its resources and of no other, so the cloud alone tells whose a resource is. */
  id: ResourceId;
  /** Of the PUT that deploys it. */
  body: object;
}

const location = 'westeurope';
/** Of every operation. The usual ones shrink with --speed, while Ebb's own work and its restarts take as long as ever. */
export const deadline = 'PT1H';
export const identityType = 'Microsoft.ManagedIdentity/userAssignedIdentities';
const namePattern = /stack-\d{4}/i;

/** The name of the stack whose resource, or part of one, has this id. */
export const stackNameIn = (id: string): string | undefined => namePattern.exec(id)?.[0].toLowerCase();

export const stackName = (number: number): string => `stack-${String(number).padStart(4, '0')}`;

const subscriptionId = (number: number): string => `00000000-0000-0000-0000-${String(number).padStart(12, '0')}`;

/** A group that is made by hand, and that stacks deploy into. */
export const sharedGroup = (subscription: number): ResourceId =>
  scopeId({ subscription: subscriptionId(subscription), resourceGroup: 'rg-shared' });

export const templateOf = (resources: object[]): object => ({
  $schema: 'https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#',
  contentVersion: '1.0.0.0',
  resources,
});

export const resource = (type: string, name: string, rest: object = {}): object => ({
  type,
  apiVersion: '2023-01-01',
  name,
  location,
  ...rest,
});

const propertiesOf = (template: object, mode: DenySettings['mode']): object => ({
  template,
  deadline,
  actionOnUnmanage: { resources: 'delete', resourceGroups: 'delete' },
  denySettings: { mode },
});

/** The resources' names must hold the stack's. */
export const inSharedGroup = (subscription: number, name: string, resources: object[]): Stack => ({
  id: stackId(sharedGroup(subscription), name),
  body: { properties: propertiesOf(templateOf(resources), 'none') },
});

/** A stack that makes a group of its own name, and deploys `template` into it. */
export function withOwnGroup(
  subscription: number,
  name: string,
  template: object,
  mode: DenySettings['mode'] = 'none',
): Stack {
  const contents = {
    type: 'Microsoft.Resources/deployments',
    apiVersion: '2022-09-01',
    name: 'contents',
    resourceGroup: name,
    dependsOn: [name],
    properties: { mode: 'Incremental', expressionEvaluationOptions: { scope: 'inner' }, template },
  };
  const whole = templateOf([resource('Microsoft.Resources/resourceGroups', name), contents]);
  return {
    id: stackId(scopeId({ subscription: subscriptionId(subscription) }), name),
    body: { location, properties: propertiesOf(whole, mode) },
  };
}
