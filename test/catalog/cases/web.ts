import { child, inGroup, networkFor } from '../resources.js';
import { backwards } from '../run-case.js';

// A slot can have a plan and a subnet other than its site's.
const [sitePlan, slotPlan] = ['for-site', 'for-slot'].map((name) => inGroup(`Web/serverfarms/${name}`));
const [siteNetwork, siteSubnet] = networkFor('for-site');
const [slotNetwork, slotSubnet] = networkFor('for-slot');
const site = inGroup('Web/sites/site', { serverFarmId: sitePlan.id, virtualNetworkSubnetId: siteSubnet.id });
const slot = child(site, 'slots/slot', { serverFarmId: slotPlan.id, virtualNetworkSubnetId: slotSubnet.id });

const needed = [sitePlan, slotPlan, siteNetwork, siteSubnet, slotNetwork, slotSubnet];
const both = (kind) => [`${kind} Web/sites`, `${kind} Web/sites/slots`];
const preSteps = [site, slot].map((app) => [app, 'DELETE', 'networkConfig/virtualNetwork']);

const appsFirst = {
  title: 'sites and slots leave their subnets, and go before their plans and networks',
  covers: [...both('link'), ...both('preStep')],
  stack: [...needed, site, slot],
  preSteps,
  order: [
    [site, sitePlan],
    [site, siteNetwork],
    [slot, slotPlan],
    [slot, slotNetwork],
  ],
};

export const web = [
  appsFirst,
  backwards(appsFirst),
  {
    title: "the last site or slot does not take someone else's plan",
    covers: both('deleteQuery'),
    outside: needed,
    stack: [site, slot],
    preSteps,
  },
];
