import type { StackView } from '../../shared/api/shapes/stack.js';
import type { ResourceId } from '../../shared/model/resource-id.js';
import type { Client } from '../client.js';
import { exitCodeOf } from '../exit-codes.js';
import { commandOn, untilInterrupted } from '../interrupt.js';
import { follow } from '../progress.js';
import { outcomeLines } from '../render/outcome.js';
import { troubleLines } from '../render/problems.js';
import { counted } from '../render/text.js';
import { report } from '../report.js';
import { leaveRunning, type StartOptions } from '../started.js';
import type { TargetOptions } from '../target.js';
import { printNote } from '../terminal.js';
import { confirmableIn, unprovenLines } from './unproven.js';

/** Watches an import, a confirmation or a retirement, and ends with the stack as it then is and what to do next. */
export function watchTakeover(client: Client, stack: ResourceId, url: string, flags: StartOptions): Promise<number> {
  if (flags.wait === false) return leaveRunning(client, stack, url, flags);
  return untilInterrupted(stack, flags, async (onAccepted) => {
    onAccepted(url);
    const operation = await follow(client, url, printNote);
    const view = await client.get(stack);
    const lines = [...unprovenLines(view), ...outcomeLines(stack.name, operation, view)];
    report(flags, view, lines);
    if (flags.json) troubleLines(operation).forEach(printNote);
    if (!operation.error) nextLines(stack, view, flags).forEach(printNote);
    return exitCodeOf(operation);
  });
}

function nextLines(stack: ResourceId, view: StackView, flags: TargetOptions): string[] {
  const { length } = confirmableIn(view);
  return [
    ...(length > 0
      ? [`To confirm ${counted(length, 'unproven resource')}: ${commandOn('confirm', stack, flags)}`]
      : []),
    ...(view.properties.nativeStack?.retired === false
      ? [`To retire the native stack: ${commandOn('retire', stack, flags)}`]
      : []),
  ];
}
