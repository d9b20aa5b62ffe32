import type { TraceView } from '../../shared/api/shapes/operation.js';
import type { ResourceEvent } from '../../shared/model/operation.js';
import { ResourceId } from '../../shared/model/resource-id.js';
import { counted, label } from '../render/text.js';

const linesPerKindMax = 12;

/** All that one step did. */
export function traceLines({ activity, wave, progress, resources }: TraceView): string[] {
  if (activity === 'deploying' && progress)
    return [`deploying: ${progress.done} done, ${progress.total - progress.done} in progress`];
  const started = resources.filter(({ event }) => event === 'started');
  const isStarted = new Set(started.map(({ id }) => id));
  const inWave = (each: ResourceEvent): boolean =>
    isStarted.has(each.event === 'deleted' ? (each.with ?? each.id) : each.id);
  // A delete that was answered at once needs no line for its start.
  const answered = new Set(resources.flatMap(({ event, id }) => (event === 'started' ? [] : [id])));
  const shown = resources.filter(
    ({ event, id }) => !['failed', 'noted'].includes(event) && !(event === 'started' && answered.has(id)),
  );
  return [
    ...eventLines(shown.filter((each) => !inWave(each))),
    ...(wave === undefined ? [] : [`wave ${wave}: ${counted(started.length, 'DELETE')}`]),
    ...eventLines(shown.filter(inWave)),
  ];
}

/** For where a live block shows what is under way: only what lasts, and each refusal once. */
export function lastingLines(): (entry: TraceView) => string[] {
  const refusals = new Set<string>();
  function lasts(each: ResourceEvent): boolean {
    if (each.event !== 'requeued') return !['started', 'failed', 'noted'].includes(each.event);
    const key = `${each.id} ${remark(each)}`;
    return !refusals.has(key) && Boolean(refusals.add(key));
  }
  return ({ resources }) => eventLines(resources.filter(lasts)).map((line) => line.trimStart());
}

function eventLines(events: ResourceEvent[]): string[] {
  return [...new Set(events.map(({ event }) => event))].flatMap((kind) => {
    const alike = events.filter(({ event }) => event === kind);
    const word = (kind === 'started' ? 'deleting' : kind).padEnd(9);
    const lines = alike.slice(0, linesPerKindMax).map((each) => `  ${word} ${label(each.id)}${remark(each)}`);
    return alike.length > lines.length ? [...lines, `  ${word} and ${alike.length - lines.length} more`] : lines;
  });
}

function remark(event: ResourceEvent): string {
  switch (event.event) {
    case 'started':
    case 'noted':
      return '';
    case 'prepared':
      return `: had Azure ${event.preStep}`;
    case 'deleted':
      if (!event.with) return event.softDelete?.state === 'purged' ? ' (purged)' : '';
      return ` (with ${ResourceId.parse(event.id).isWithin(ResourceId.parse(event.with)) ? 'its parent' : label(event.with)})`;
    case 'requeued':
      return ` (${event.error.code}${event.blocker ? `, by ${label(event.blocker)}` : ''})`;
    case 'failed':
      return ` (${event.error.code})`;
    case 'drifted':
      return ` (${event.drift.code}${event.repaired ? ', repaired' : ''})`;
    case 'detached':
      return event.reason.code === 'DetachRequested' ? '' : `: ${event.reason.message}`;
  }
}
