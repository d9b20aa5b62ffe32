import type { JsonObject } from '../../shared/model/json.js';
import type { Dice } from '../machine/dice.js';

export const subscription = '/subscriptions/00000000-0000-0000-0000-000000000000';
export const location = 'westeurope';
const groupType = 'Microsoft.Resources/resourceGroups';

/** A resource that a history can have. What it needs is stated here, and is not asked of Ebb's catalog. */
export interface Thing {
  /** For the story. */
  label: string;
  id: string;
  key: string;
  type: string;
  /** As a template names it. */
  name: string;
  group?: Thing;
  /** What it is a child or an extension of. */
  parent?: Thing;
  /** What it breaks without. */
  needs: Thing[];
  /** The one of them that it names at a path that no catalog knows. */
  reads?: Thing;
  /** The one of them that it names by principal id. An identity that is made again has another. */
  principal?: Thing;
  /** What must outlast it when both are deleted, though it does not hold them while it stays. */
  outlastedBy: Thing[];
  body: JsonObject;
}

export interface Universe {
  /** Each after all that it needs. */
  things: Thing[];
  /** Things that templates tend to declare together. */
  families: Thing[][];
  /** Made by hand, and in no template. */
  foreignGroup: Thing;
  ownGroup: Thing;
}

type Details = Partial<Pick<Thing, 'parent' | 'needs' | 'reads' | 'principal' | 'outlastedBy' | 'body'>>;
type Add = (label: string, type: string, details?: Details) => Thing;
type Family = (add: Add, dice: Dice, identity: () => Thing) => Thing[];

const runningAs = ({ id }: Thing): JsonObject => ({ type: 'UserAssigned', userAssignedIdentities: { [id]: {} } });

const storage: Family = (add, _dice, identityOf) => {
  const identity = identityOf();
  const account = add('account', 'Microsoft.Storage/storageAccounts');
  const blobs = add('default', `${account.type}/blobServices`, { parent: account });
  const files = add('files', `${blobs.type}/containers`, { parent: blobs });
  // A type that no catalog knows, so only ARM's record of the read ties it to the account.
  const store = `[reference('${account.id}', '2023-01-01', 'Full').id]`;
  const app = add('app', 'Contoso.Widgets/apps', {
    needs: [identity, account],
    reads: account,
    body: { identity: runningAs(identity), properties: { store } },
  });
  return [identity, account, blobs, files, app];
};

const compute: Family = (add, dice) => {
  const firewall = add('nsg', 'Microsoft.Network/networkSecurityGroups');
  const network = add('vnet', 'Microsoft.Network/virtualNetworks');
  const subnet = add('subnet', `${network.type}/subnets`, {
    parent: network,
    needs: [firewall],
    body: { properties: { networkSecurityGroup: { id: firewall.id } } },
  });
  const nic = add('nic', 'Microsoft.Network/networkInterfaces', {
    needs: [subnet, network],
    body: { properties: { ipConfigurations: [{ name: 'main', properties: { subnet: { id: subnet.id } } }] } },
  });
  const attached = { id: nic.id, properties: { deleteOption: dice.pick(['Detach', 'Delete']) } };
  const machine = add('vm', 'Microsoft.Compute/virtualMachines', {
    needs: [nic],
    body: { properties: { networkProfile: { networkInterfaces: [attached] } } },
  });
  return [firewall, network, subnet, nic, machine];
};

const web: Family = (add) => {
  const logs = add('logs', 'Microsoft.OperationalInsights/workspaces');
  const plan = add('plan', 'Microsoft.Web/serverfarms');
  const site = add('site', 'Microsoft.Web/sites', { needs: [plan], body: { properties: { serverFarmId: plan.id } } });
  const setting = add('diagnostics', 'Microsoft.Insights/diagnosticSettings', {
    parent: site,
    needs: [logs],
    body: { properties: { workspaceId: logs.id } },
  });
  return [logs, plan, site, setting];
};

const images: Family = (add, _dice, identityOf) => {
  const identity = identityOf();
  const principalId = `[reference('${identity.id}', '2023-01-01').principalId]`;
  const role = add('role', 'Microsoft.Authorization/roleAssignments', {
    needs: [identity],
    principal: identity,
    body: {
      properties: {
        principalId,
        roleDefinitionId: `${subscription}/providers/Microsoft.Authorization/roleDefinitions/r`,
      },
    },
  });
  const image = add('image', 'Microsoft.VirtualMachineImages/imageTemplates', {
    needs: [identity],
    outlastedBy: [role],
    body: { identity: runningAs(identity) },
  });
  return [identity, role, image];
};

/** More rows than one transaction holds. */
const crowd: Family = (add) =>
  Array.from({ length: 105 }, (_, number) => add(`item${number}`, 'Contoso.Widgets/items'));

const kinds = { storage, compute, web, images };

function groupNamed(name: string): Thing {
  const id = `${subscription}/resourceGroups/${name}`;
  return { label: name, id, key: id.toLowerCase(), type: groupType, name, needs: [], outlastedBy: [], body: {} };
}

/** Few things, so that stacks keep meeting over them. */
export function newUniverse(dice: Dice): Universe {
  const [foreignGroup, ownGroup] = [groupNamed('theirs'), groupNamed('ours')];
  const things = [ownGroup];
  const ownShare = dice.pick([0, 0.5, 1, 1]);
  const add: Add = (label, type, { parent, needs = [], reads, principal, outlastedBy = [], body = {} } = {}) => {
    const group = parent?.group ?? (dice.chance(ownShare) ? ownGroup : foreignGroup);
    const isChild = parent !== undefined && type.startsWith(`${parent.type}/`);
    const own = label === 'role' ? '00000000-0000-4000-8000-000000000001' : label;
    const id = isChild
      ? `${parent.id}/${type.split('/').at(-1)}/${own}`
      : `${(parent ?? group).id}/providers/${type}/${own}`;
    const thing: Thing = {
      label: label === 'default' ? 'blobs' : label,
      id,
      key: id.toLowerCase(),
      type,
      name: isChild ? `${parent.name}/${own}` : own,
      group,
      parent,
      needs,
      reads,
      principal,
      outlastedBy,
      body: parent && !isChild ? { ...body, scope: `${parent.type}/${parent.name}` } : body,
    };
    things.push(thing);
    return thing;
  };
  let identity: Thing | undefined;
  const identityOf = (): Thing => {
    identity ??= add('identity', 'Microsoft.ManagedIdentity/userAssignedIdentities');
    return identity;
  };

  const chosen = new Set([1, 2].slice(dice.below(2)).map(() => dice.pick(Object.values(kinds))));
  if (dice.chance(0.004)) chosen.add(crowd);
  const families = [...chosen].map((family) => family(add, dice, identityOf));
  return { things, families, foreignGroup, ownGroup };
}

/** All that contains it, nearest first. */
export const containersOf = ({ parent, group }: Thing): Thing[] =>
  parent ? [parent, ...containersOf(parent)] : group ? [group] : [];

/** What ARM lists in a group, and a group itself. Anything else can go unseen with what contains it. */
export const isTracked = ({ parent, type }: Thing): boolean => !parent && !type.startsWith('Microsoft.Authorization/');
