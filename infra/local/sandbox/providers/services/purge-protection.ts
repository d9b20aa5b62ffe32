import { ArmError } from '../../arm-error.js';
import { type Lifecycle, propertyOf, withProperties } from '../lifecycle.js';

export const purgeProtectable: Lifecycle = {
  admit(written, previous) {
    if (propertyOf(previous, 'enablePurgeProtection') !== true) return written.body;
    if (propertyOf(written, 'enablePurgeProtection') === false) {
      throw new ArmError(400, 'BadRequest', "'enablePurgeProtection' cannot be set to false once it is true.");
    }
    return withProperties(written, { enablePurgeProtection: true }).body;
  },
};
