import type { Faults } from './faults.js';
import type { Settings } from './settings.js';
import type { ApiVersions } from './state/api-versions.js';
import type { Deletions } from './state/deletions.js';
import type { DeploymentRecords } from './state/deployment-records.js';
import type { Holds } from './state/holds.js';
import type { Journal } from './state/journal.js';
import type { Operations } from './state/operations.js';
import type { ResourceStore } from './state/resource-store.js';
import type { SoftDeletedRecords } from './state/soft-deleted.js';
import type { StackRecords } from './state/stack-records.js';
import type { Timer } from './timer.js';

/** Everything that the sandbox's behaviours act on. */
export interface Cloud {
  readonly timer: Timer;
  readonly newGuid: () => string;
  readonly settings: Settings;
  readonly faults: Faults;
  readonly journal: Journal;
  readonly resources: ResourceStore;
  readonly deletions: Deletions;
  readonly operations: Operations;
  readonly holds: Holds;
  readonly softDeleted: SoftDeletedRecords;
  readonly deployments: DeploymentRecords;
  readonly stacks: StackRecords;
  readonly apiVersions: ApiVersions;
  /** The values of vault secrets, by incarnation. Only in memory. */
  readonly secretValues: Map<string, string>;
}
