import type { OperationView } from '../../shared/api/shapes/operation.js';

export const kindNames: Record<OperationView['kind'], string> = {
  deploy: 'Deployment',
  delete: 'Delete',
  retry: 'Retry',
  remove: 'Change',
  drift: 'Drift check',
  repair: 'Repair',
  cleanup: 'Clean-up',
  import: 'Import',
  confirm: 'Confirmation',
  retire: 'Retirement',
};
