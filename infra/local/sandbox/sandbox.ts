import { randomUUID } from 'node:crypto';
import { type Clock, systemClock } from './clock.js';
import type { Cloud } from './cloud.js';
import { failInterruptedDeployments } from './deployments/restart.js';
import { Faults } from './faults.js';
import { controlRoutes } from './http/control-routes.js';
import { Gateway, type PlainRequest, type PlainResponse } from './http/gateway.js';
import { resumeDeletions } from './resources/delete.js';
import { resumePurges } from './resources/soft-delete.js';
import { resumeWork } from './resources/work.js';
import { defaultSettings } from './settings.js';
import { resumeStacks } from './stacks/restart.js';
import { ApiVersions } from './state/api-versions.js';
import { Deletions } from './state/deletions.js';
import { DeploymentRecords } from './state/deployment-records.js';
import { Holds } from './state/holds.js';
import { Journal } from './state/journal.js';
import { Operations } from './state/operations.js';
import { ResourceStore } from './state/resource-store.js';
import { SoftDeletedRecords } from './state/soft-deleted.js';
import { StackRecords } from './state/stack-records.js';
import { noStorage, type Storage } from './state/storage.js';
import { Timer } from './timer.js';

export interface SandboxOptions {
  clock?: Clock;
  /** Divides every delay. */
  speed?: number;
  /** The only source of randomness. With this and the clock fixed, a run repeats exactly. */
  newGuid?: () => string;
  storage?: Storage;
}

export interface Sandbox {
  handle(request: Request): Promise<Response>;
  /** ARM's routes alone, without the cost of `Request` and `Response`. */
  exchange(request: PlainRequest): Promise<PlainResponse>;
  /** What the control routes show and change. */
  cloud: Cloud;
  close(): void;
}

/** The sandbox without a transport. */
export function createSandbox(options: SandboxOptions = {}): Sandbox {
  const { clock = systemClock, speed = 1, newGuid = randomUUID, storage = noStorage } = options;
  if (!(speed > 0 && Number.isFinite(speed))) throw new RangeError(`The speed must be above 0, and is ${speed}.`);

  const commit = (): void => storage.commit();
  const timer = new Timer(clock, speed, commit);
  const cloud: Cloud = {
    timer,
    newGuid,
    settings: defaultSettings(),
    faults: new Faults(),
    journal: new Journal(storage, timer),
    resources: new ResourceStore(storage),
    deletions: new Deletions(storage),
    operations: new Operations(storage),
    holds: new Holds(storage, timer),
    softDeleted: new SoftDeletedRecords(storage, timer),
    deployments: new DeploymentRecords(storage),
    stacks: new StackRecords(storage),
    apiVersions: new ApiVersions(storage),
    secretValues: new Map(),
  };
  failInterruptedDeployments(cloud);
  resumeDeletions(cloud);
  resumeWork(cloud);
  resumePurges(cloud);
  resumeStacks(cloud);
  commit();

  const control = controlRoutes(cloud, commit);
  const gateway = new Gateway(cloud, commit);
  return {
    handle: async (request) =>
      new URL(request.url).pathname.startsWith('/_sandbox/') ? control.fetch(request) : gateway.handle(request),
    exchange: (request) => gateway.exchange(request),
    cloud,
    close() {
      timer.stop();
      storage.close();
    },
  };
}
