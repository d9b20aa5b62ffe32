import type { ArmId } from '../arm-id.js';
import { type JsonObject, sameText, textAt, valuesAt } from '../json.js';
import type { SoftDeleted } from '../state/soft-deleted.js';
import { byType } from './by-type.js';

export interface SoftDeleteRule {
  /** How long the provider keeps this resource, or nothing if it goes for good. */
  days(body: JsonObject): number | undefined;
  /** The name is taken in every group and subscription, not only at the same id. */
  hasGlobalName?: true;
  /** Whether a write at the same id and location brings the resource back. */
  recovers(body: JsonObject): boolean;
  /** The answer to any other write under the name. */
  nameTaken: { status: number; code: string };
  /** Without this, ARM has no route that shows what was deleted. */
  records?: {
    /** The type that lists them. */
    collection: string;
    /** What a list or a GET shows, besides the id, name and type. */
    view(record: SoftDeleted): JsonObject;
    /** Without this, a record is only listed, under its original id. */
    purge?: { method: 'POST' | 'DELETE'; isPolled: boolean; pathHasGroup?: true };
  };
}

const property = (body: JsonObject, name: string) => valuesAt(body, `properties.${name}`)[0];
const retention = (body: JsonObject, usual: number): number =>
  Number(property(body, 'softDeleteRetentionInDays')) || usual;
const recoverMode = (body: JsonObject): boolean => sameText(textAt(body, 'properties.createMode') ?? '', 'recover');
const restoreFlag = (body: JsonObject): boolean => property(body, 'restore') === true;

const dates = ({ deletedAt, until }: SoftDeleted): JsonObject => ({
  deletionDate: deletedAt,
  scheduledPurgeDate: until,
});

const vaultLike = (idName: string) => (record: SoftDeleted) => ({
  properties: {
    [idName]: record.id,
    location: record.location,
    tags: record.tags,
    ...dates(record),
    // Key Vault leaves the member out rather than say false.
    purgeProtectionEnabled: record.purgeProtected || undefined,
  },
});

export const softDeleteRules: Record<string, SoftDeleteRule> = {
  'ApiManagement/service': {
    days: () => 2,
    hasGlobalName: true,
    recovers: restoreFlag,
    nameTaken: { status: 409, code: 'ServiceAlreadyExistsInSoftDeletedState' },
    records: {
      collection: 'deletedservices',
      view: (record) => ({ location: record.location, properties: { serviceId: record.id, ...dates(record) } }),
      purge: { method: 'DELETE', isPolled: true },
    },
  },
  'AppConfiguration/configurationStores': {
    days: (body) => (sameText(textAt(body, 'sku.name') ?? '', 'free') ? undefined : retention(body, 7)),
    hasGlobalName: true,
    recovers: recoverMode,
    nameTaken: { status: 409, code: 'NameUnavailable' },
    records: {
      collection: 'deletedConfigurationStores',
      view: vaultLike('configurationStoreId'),
      purge: { method: 'POST', isPolled: false },
    },
  },
  'CognitiveServices/accounts': {
    days: () => 2,
    recovers: restoreFlag,
    nameTaken: { status: 409, code: 'FlagMustBeSetForRestore' },
    records: {
      collection: 'deletedAccounts',
      view: (record) => ({ location: record.location, tags: record.tags, properties: dates(record) }),
      purge: { method: 'DELETE', isPolled: true, pathHasGroup: true },
    },
  },
  'KeyVault/managedHSMs': {
    days: (body) => retention(body, 90),
    hasGlobalName: true,
    recovers: recoverMode,
    nameTaken: { status: 409, code: 'ConflictError' },
    records: { collection: 'deletedManagedHSMs', view: vaultLike('mhsmId'), purge: { method: 'POST', isPolled: true } },
  },
  'KeyVault/vaults': {
    days: (body) => (property(body, 'enableSoftDelete') === false ? undefined : retention(body, 90)),
    hasGlobalName: true,
    recovers: recoverMode,
    nameTaken: { status: 409, code: 'ConflictError' },
    records: { collection: 'deletedVaults', view: vaultLike('vaultId'), purge: { method: 'POST', isPolled: true } },
  },
  'MachineLearningServices/workspaces': {
    days: () => 14,
    recovers: () => false,
    nameTaken: { status: 400, code: 'BadRequest' },
  },
  'OperationalInsights/workspaces': {
    days: () => 14,
    recovers: () => true,
    nameTaken: { status: 409, code: 'Conflict' },
    records: { collection: 'deletedWorkspaces', view: ({ location, tags }) => ({ location, tags, properties: {} }) },
  },
};

export const softDeleteRuleFor: (id: ArmId) => SoftDeleteRule | undefined = byType(softDeleteRules);
