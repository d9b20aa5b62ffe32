import { ArmError } from '../../arm-error.js';
import type { ArmId } from '../../arm-id.js';
import type { Cloud } from '../../cloud.js';
import type { Resource } from '../../state/resource-store.js';
import { childId, type Lifecycle, says, withProperties } from '../lifecycle.js';

const latestOf = ({ id }: Resource): ArmId => childId(id, 'rollingUpgrades/latest');
const isRolling = (upgrade: Resource | undefined): boolean => says(upgrade, 'runningStatus.code', 'RollingForward');
const notAllowed = (reason: string): ArmError => new ArmError(409, 'OperationNotAllowed', reason);

function upgradeUnderWay(set: Resource, { resources }: Cloud): ArmError | undefined {
  if (!isRolling(resources.get(latestOf(set)))) return undefined;
  return notAllowed(`The scale set '${set.id.name}' has a rolling upgrade in progress.`);
}

export const scaleSet: Lifecycle = {
  refuseDelete: upgradeUnderWay,
  actions: {
    osrollingupgrade: {
      isPolled: true,
      run(set, cloud) {
        const refusal = upgradeUnderWay(set, cloud);
        if (refusal) throw refusal;
        const runningStatus = { code: 'RollingForward', lastAction: 'Start', startTime: cloud.timer.timestamp() };
        return { writes: [{ id: latestOf(set), body: { properties: { runningStatus } } }] };
      },
    },
    'rollingupgrades/cancel': {
      isPolled: true,
      run(set, { resources }) {
        const upgrade = resources.get(latestOf(set));
        if (!upgrade || !isRolling(upgrade)) throw notAllowed('There is no rolling upgrade to cancel.');
        return { writes: [withProperties(upgrade, { runningStatus: { lastAction: 'Cancel' } })] };
      },
    },
  },
};

export const rollingUpgrade: Lifecycle = {
  work(upgrade) {
    if (!isRolling(upgrade)) return undefined;
    const isCancelled = says(upgrade, 'runningStatus.lastAction', 'Cancel');
    const ended = withProperties(upgrade, { runningStatus: { code: isCancelled ? 'Cancelled' : 'Completed' } });
    return { name: isCancelled ? 'rollingUpgradeCancel' : 'rollingUpgrade', outcome: () => ({ writes: [ended] }) };
  },
};
