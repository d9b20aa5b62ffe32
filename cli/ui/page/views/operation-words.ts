import type { OperationView } from '../../../../shared/api/shapes/operation.js';

export const callerText = ({ caller }: Pick<OperationView, 'caller'>): string =>
  caller?.type === 'token' ? 'local token' : (caller?.displayName ?? caller?.name ?? '');
