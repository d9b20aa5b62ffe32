import { textAt } from '../../json.js';
import type { Lifecycle } from '../lifecycle.js';

const retentionSecondsMax = 26 * 3600;

function secondsIn(duration: string): number {
  const [, days = 0, hours = 0, minutes = 0] = /^P(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?)?$/i.exec(duration) ?? [];
  return ((Number(days) * 24 + Number(hours)) * 60 + Number(minutes)) * 60;
}

export const deploymentScript: Lifecycle = {
  work({ id, body }) {
    const seconds = Math.min(secondsIn(textAt(body, 'properties.retentionInterval') ?? ''), retentionSecondsMax);
    return seconds > 0 ? { name: 'scriptRetention', seconds, outcome: () => ({ removes: [id] }) } : undefined;
  },
};
