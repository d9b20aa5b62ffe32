import { ArmError } from '../../arm-error.js';
import type { Written } from '../by-products.js';
import { type Lifecycle, propertyOf, says, withProperties } from '../lifecycle.js';

const isPaired = (config: Written): boolean => Boolean(propertyOf(config, 'partnerNamespace'));
const stillPaired = ({ id }: Written): ArmError =>
  new ArmError(400, 'BadRequest', `The alias '${id.name}' is still paired. Break the pairing first.`);

export const pairing: Lifecycle = {
  admit: (config) => withProperties(config, { role: isPaired(config) ? 'Primary' : 'PrimaryNotReplicating' }).body,
  actions: {
    // It answers 200 at once. Only the alias's own state shows when the work is done.
    breakpairing: {
      isPolled: false,
      run(config) {
        if (!isPaired(config)) throw new ArmError(400, 'BadRequest', `The alias '${config.id.name}' is not paired.`);
        return { writes: [withProperties(config, { provisioningState: 'Accepted' })] };
      },
    },
  },
  work(config) {
    if (!says(config, 'provisioningState', 'Accepted')) return undefined;
    const broken = withProperties(config, {
      provisioningState: null,
      partnerNamespace: '',
      role: 'PrimaryNotReplicating',
    });
    return { name: 'breakPairing', state: 'Accepted', outcome: () => ({ writes: [broken] }) };
  },
  refuseDelete: (config) => (isPaired(config) ? stillPaired(config) : undefined),
};

export const serviceBusNamespace: Lifecycle = {
  refuseDelete({ id }, { resources }) {
    const config = resources.childrenOf(id, `${id.type}/disasterRecoveryConfigs`).find(isPaired);
    return config && stillPaired(config);
  },
};
