import { inGroup } from '../resources.js';

const [vaults, stores] = ['KeyVault/vaults', 'AppConfiguration/configurationStores'];
const types = [
  vaults,
  stores,
  'ApiManagement/service',
  'CognitiveServices/accounts',
  'KeyVault/managedHSMs',
  'MachineLearningServices/workspaces',
  'OperationalInsights/workspaces',
];
const covering = (some) => some.map((type) => `softDelete ${type}`);
const soft = types.map((type) => inGroup(`${type}/soft-{unique}`));

const protectable = [vaults, stores, 'KeyVault/managedHSMs'];
const guarded = protectable.map((type) => inGroup(`${type}/guarded-{unique}`, { enablePurgeProtection: true }));
const query = '&unmanageAction.SoftDeleted=purge';

export const softDelete = [
  {
    title: 'soft-deleted copies are kept, and the result says how long their names stay taken',
    covers: covering(types),
    stack: soft,
    softDeleted: soft.map((each) => [each, 'recoverable']),
  },
  {
    title: 'soft-deleted copies are purged on request',
    covers: covering(types),
    stack: soft,
    query,
    softDeleted: soft.map((each) => [each, 'purged']),
  },
  {
    title: 'a copy with purge protection is reported, and does not fail the purge',
    covers: covering(protectable),
    stack: guarded,
    query,
    softDeleted: guarded.map((each) => [each, 'purgeProtected']),
  },
  {
    title: 'nothing is said of a copy where the DELETE is final',
    covers: covering([vaults, stores]),
    stack: [
      inGroup(`${vaults}/final`, { enableSoftDelete: false }),
      inGroup(`${stores}/free`, {}, { sku: { name: 'Free' } }),
    ],
  },
];
