import { type Problem, ProblemError } from '../model/problem.js';

/** Any other problem with a request is a 400. */
const statusByCode: Record<string, number> = {
  AuthenticationFailed: 401,
  DeploymentStackResourceNotFound: 404,
  EntryNotFound: 404,
  OperationNotFound: 404,
  ResourceNotInStack: 404,
  RouteNotFound: 404,
  WebhookNotFound: 404,
  MethodNotAllowed: 405,
  DeploymentStackInNonTerminalState: 409,
  CleanupUnderWay: 409,
  EntryClosed: 409,
  EntryNotScheduled: 409,
  OperationAlreadyEnded: 409,
  InvalidDeploymentStackLocation: 409,
  ResourceNotDeletable: 409,
  TooManyWebhooks: 409,
  WebhookDisabled: 409,
  WebhookExists: 409,
  StackChanged: 412,
  RequestTooLarge: 413,
  ValidationUnfinished: 503,
};

export const statusOf = ({ code }: Problem): number => statusByCode[code] ?? 400;

export const methodNotAllowed = (allowed: string[], method: string): ProblemError =>
  new ProblemError({ code: 'MethodNotAllowed', message: `This path takes ${allowed.join(', ')}, and not ${method}.` });
