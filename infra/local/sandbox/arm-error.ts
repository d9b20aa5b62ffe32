import type { JsonObject } from './json.js';

export type ErrorBody = {
  code: string;
  message: string;
  target?: string;
  details?: ErrorBody[];
  additionalInfo?: JsonObject[];
};

/** Not every provider wraps its error in `error`, or gives it a code. */
export type ErrorShape = 'wrapped' | 'bare' | 'messageOnly';

/** A refusal in ARM's shape, with the HTTP status that carries it. */
export class ArmError extends Error {
  readonly body: ErrorBody;

  constructor(
    readonly status: number,
    code: string,
    message: string,
    more: Pick<ErrorBody, 'target' | 'details' | 'additionalInfo'> = {},
    readonly shape: ErrorShape = 'wrapped',
  ) {
    super(message);
    this.body = { code, message, ...more };
  }

  /** The form in which it is stored. */
  get failure(): { status: number; error: ErrorBody } {
    return { status: this.status, error: this.body };
  }
}

/** Anything else that was thrown is a defect of the sandbox, and is reported as one. */
export function toArmError(thrown: unknown): ArmError {
  if (thrown instanceof ArmError) return thrown;
  return new ArmError(500, 'SandboxInternalError', `The sandbox failed: ${String(thrown)}`);
}

export function unsupported(what: string): ArmError {
  return new ArmError(400, 'NotSupportedBySandbox', `The sandbox does not support ${what}.`);
}
