import type { Problem } from '../model/problem.js';
import type { DenyBackend, DenySettings } from '../model/protection.js';

/** Accepting an exclusion that nothing enforces would lock out the very people that it names. */
export function unhonouredDenySettings(settings: DenySettings, backend: DenyBackend, path: string): Problem[] {
  if (backend !== 'locks' || settings.mode === 'none') return [];
  return (['excludedPrincipals', 'excludedActions'] as const)
    .filter((field) => settings[field]?.length)
    .map((field) => ({
      code: 'DenySettingNotSupported',
      message: `"${path}.${field}" cannot be honoured: this service enforces deny settings with locks, which exclude nothing.`,
      target: `${path}.${field}`,
      nextStep: 'Leave it out, or have the operator set EBB_DENY_BACKEND to denyAssignments.',
    }));
}
