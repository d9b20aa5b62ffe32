import { ResourceId } from '../model/resource-id.js';
import { enqueueStep, stepDueAt } from './enqueue.js';
import { publishOutbox } from './outbox.js';
import type { DueEntry } from './ports/due.js';
import { SupersededError } from './ports/store.js';
import { type Services, servicesFor } from './services.js';
import { tidyRecords } from './tidy.js';
import { settleCalls } from './unsettled.js';

/** The safety net under the queue: restarts stalled steps, empties outboxes and settles calls left running. */
export async function sweep(services: Services): Promise<void> {
  const { due, clock, log } = services;
  for await (const entry of due.dueBy(clock.now())) {
    try {
      const dueAt = await attendTo(services, entry);
      if (dueAt !== undefined) await due.put({ ...entry, dueAt: Math.max(dueAt, entry.dueAt + 1) });
      await due.remove(entry);
    } catch (error) {
      // The entry stays for the next sweep, and one stack's trouble does not stop the rest.
      if (error instanceof SupersededError) continue;
      log('error', 'The sweep could not attend to a stack', { stack: entry.subject, cause: String(error) });
    }
  }
}

/** Returns when to look again, or nothing when this operation needs no more watching. */
async function attendTo(services: Services, entry: DueEntry): Promise<number | undefined> {
  const { stacks, clock, timing, log } = services;
  const stack = ResourceId.parse(entry.subject);
  const current = await stacks.read(stack);
  const now = clock.now();

  if (current?.head.lastOperation !== entry.operation) {
    const wasStored = (await stacks.readOperation(stack, entry.operation)) !== undefined;
    // Read after the head, so the operation may have been stored only this moment.
    if (now < entry.expectUntil && (!wasStored || (await stacks.read(stack))?.head.lastOperation === entry.operation)) {
      return now + timing.stallMs;
    }
    await publishOutbox(services, stack);
    await tidyRecords(services, stack, wasStored ? undefined : entry.operation);
    return undefined;
  }

  const { running, unsettled } = current.head;
  if (running) {
    if (now >= stepDueAt(running) + timing.stallMs) {
      log('warn', 'A step is overdue; sending it again', {
        stack: stack.text,
        operation: running.id,
        step: running.step,
      });
      await enqueueStep(services, current.head.id, running);
    }
    return Math.max(now, stepDueAt(running)) + timing.stallMs;
  }

  await publishOutbox(services, stack);
  if (unsettled.length > 0) {
    const settled = await settleCalls(servicesFor(services, current.head), current.head);
    const { head } = await stacks.commit(current, { ...current.head, ...settled.head }, settled.rows);
    if (head.unsettled.length > 0) return now + timing.deletePoll.firstMs;
  }
  await tidyRecords(services, stack);
  return undefined;
}
