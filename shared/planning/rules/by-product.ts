import { firstFew, type Problem } from '../../model/problem.js';

const optIn = 'run the operation again with byProducts set to delete (--delete-by-products)';

export const byProductKept = (maker: string): Problem => ({
  code: 'ByProduct',
  message: `It is a by-product of ${maker}. No template declared it, so it stays in Azure.`,
  target: maker,
});

export const blockedByByProducts = (ids: string[]): Problem => ({
  code: 'BlockedByByProducts',
  message: `It cannot be deleted while it holds these, which no template declared: ${firstFew(ids)}.`,
  target: ids[0],
  nextStep: `If they may be lost, ${optIn}.`,
});
