import { z } from 'zod';
import { type DenySettings, denyModes } from '../model/protection.js';
import { guidPattern } from '../model/resource-id.js';
import type { DeleteLimit } from '../model/stack.js';
import { armEnum, armObject } from '../model/validation.js';
import { isResourceId } from './query.js';

export const listUpTo = <Item>(item: z.ZodType<Item>, entriesMax: number): z.ZodOptional<z.ZodArray<z.ZodType<Item>>> =>
  z.array(item).max(entriesMax, `has more than ${entriesMax} entries`).optional();

const isType = (text: string): boolean => text.length <= 256 && /^(\*|[\w*]+(\.[\w*]+)+(\/[-\w.*]+)+)$/.test(text);
const typeExample = 'a type such as Microsoft.Sql/servers/databases or Microsoft.Sql/*';

/** The limits are Azure's. */
export const denySettings: z.ZodType<DenySettings> = armObject({
  mode: armEnum(denyModes),
  excludedPrincipals: listUpTo(z.string().regex(guidPattern, "must be a principal's object id, which is a GUID"), 5),
  excludedActions: listUpTo(
    z.string().regex(/^[-\w.*/]{1,256}$/, 'must be an action such as Microsoft.Web/sites/write'),
    200,
  ),
  applyToChildScopes: z.boolean().optional(),
});

export const retain = listUpTo(
  z
    .string()
    .refine(
      (text) => isType(text) || (!text.includes('*') && isResourceId(text)),
      `must be a resource's id, or ${typeExample}`,
    ),
  1_000,
);

export const deleteLimit: z.ZodType<DeleteLimit | undefined> = armObject({
  maxResources: z.int('must be a whole number').min(0, 'must be 0 or more').optional(),
  allowedTypes: listUpTo(z.string().refine(isType, `must be ${typeExample}`), 200),
}).optional();
