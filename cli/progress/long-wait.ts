import { label } from '../render/text.js';
import { elapsed, phraseOf, refusalOf, resourcesIn, type WatchState } from './state.js';

const namedMax = 3;

/** What an operation that has been silent for a while is waiting for, on one line. */
export function longWaitLine(state: WatchState, now: number): string {
  const { deleting, refused, waiting } = state.byState();
  const active = [...refused, ...deleting];
  if (active.length === 0) {
    const { operation, deployed } = state;
    const counts =
      deployed && operation?.status === 'deploying' ? `: ${deployed.total - deployed.done} in progress` : '';
    return `still ${phraseOf(operation?.status ?? 'waiting')}${counts}`;
  }
  const named = active.slice(0, namedMax).map((each) => {
    const detail = each.state === 'refused' ? refusalOf(each) : `for ${elapsed(each.startedAt ?? now, now)}`;
    return `${label(each.id)} ${detail}`;
  });
  const more = active.length > namedMax ? [`and ${resourcesIn(active.slice(namedMax))} more`] : [];
  const behind = waiting.length > 0 ? `; ${resourcesIn(waiting)} waiting` : '';
  return `still deleting ${[...named, ...more].join(', ')}${behind}`;
}
