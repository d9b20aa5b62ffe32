import { type Problem, ProblemError } from '../model/problem.js';
import type { ResourceId } from '../model/resource-id.js';
import { quoted } from '../model/validation.js';

/** Any other problem with a request is a 400. */
const statusByCode: Record<string, number> = {
  AuthenticationFailed: 401,
  AuthorizationFailed: 403,
  DeploymentStackResourceNotFound: 404,
  DeploymentStackTemplateNotFound: 404,
  EntryNotFound: 404,
  OperationNotFound: 404,
  PlanNotFound: 404,
  ResourceNotInStack: 404,
  RouteNotFound: 404,
  WebhookNotFound: 404,
  MethodNotAllowed: 405,
  DeploymentStackInNonTerminalState: 409,
  CleanupUnderWay: 409,
  EntryClosed: 409,
  EntryNotScheduled: 409,
  NativeStackNotRetired: 409,
  NoNativeStack: 409,
  OperationAlreadyEnded: 409,
  PlanMismatch: 409,
  PlanNotReady: 409,
  InvalidDeploymentStackLocation: 409,
  ResourceNotDeletable: 409,
  TooManyWebhooks: 409,
  WebhookDisabled: 409,
  WebhookExists: 409,
  PlanStale: 412,
  StackChanged: 412,
  RequestTooLarge: 413,
  IdempotencyKeyReused: 422,
  TooManyRequests: 429,
  SigningKeysUnavailable: 503,
  KeyVaultUnavailable: 503,
  ValidationUnfinished: 503,
};

export const statusOf = ({ code }: Problem): number => statusByCode[code] ?? 400;

export const methodNotAllowed = (allowed: string[], method: string): ProblemError =>
  new ProblemError({ code: 'MethodNotAllowed', message: `This path takes ${allowed.join(', ')}, and not ${method}.` });

export const noSuchStack = (stack: ResourceId): ProblemError =>
  new ProblemError({
    code: 'DeploymentStackResourceNotFound',
    message: `There is no stack ${quoted(stack.name)} in ${stack.parent?.text}.`,
    target: stack.text,
  });
