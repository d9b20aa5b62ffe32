import type { OperationView } from '../../../../shared/api/shapes/operation.js';

export const kindNames: Record<OperationView['kind'], string> = {
  deploy: 'Deployment',
  delete: 'Delete',
  retry: 'Retry',
  remove: 'Removal',
  drift: 'Drift check',
  repair: 'Repair',
  import: 'Import',
  confirm: 'Confirmation',
  retire: 'Retirement',
  cleanup: 'Clean-up',
};

export const callerText = ({ caller }: Pick<OperationView, 'caller'>): string =>
  caller?.type === 'token' ? 'local token' : (caller?.displayName ?? caller?.name ?? '');
