import { z } from 'zod';

/** Marks a check as failing because Ebb lacks a feature of Azure's API, not because the request is wrong. */
const notBuilt = (advice: string): { message: string; params: { notBuilt: true } } => ({
  message: `is not supported by Ebb yet: ${advice}`,
  params: { notBuilt: true },
});

/** A field that Ebb cannot honour. Clients send these empty or false when unused, and that is accepted. */
export const unsupported = (advice: string): z.ZodOptional<z.ZodType<unknown>> =>
  z
    .unknown()
    .refine(
      (value) => value === false || (typeof value === 'object' && Object.keys(value ?? {}).length === 0),
      notBuilt(advice),
    )
    .optional();
