import { z } from 'zod';
import { ArmError } from './arm-error.js';

export function parseContent<Output>(schema: z.ZodType<Output>, input: unknown): Output {
  const result = schema.safeParse(input);
  if (!result.success) throw new ArmError(400, 'InvalidRequestContent', z.prettifyError(result.error));
  return result.data;
}
