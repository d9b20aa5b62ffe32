import type { VNode } from 'preact';
import { kindNames } from '../../../render/kind-names.js';
import { Tally } from '../parts/badge.js';
import { When } from '../parts/small.js';
import { Empty } from '../parts/states.js';
import type { Followed } from '../use-operation.js';
import { counted } from '../words.js';
import { GraphPicture } from './graph-picture.js';

/** The deletes of an operation that is running or has run. */
export function OperationGraph({ followed: { operation, teardown, wave } }: { followed: Followed }): VNode {
  const { deletions } = teardown;
  const { kind, endTime, startTime } = operation;
  if (deletions.length === 0)
    return endTime ? (
      <Empty title="This operation sent no DELETE" />
    ) : (
      <Empty title="No deletes so far">
        <p>The graph appears here if this operation plans any.</p>
      </Empty>
    );

  const wordFor = (state: string): string =>
    endTime && state === 'waiting' ? 'not started' : endTime && state === 'deleting' ? 'unfinished' : state;
  const done = deletions.filter(({ state }) => state === 'deleted').length;
  return (
    <>
      <div class="toolbar">
        <h2>{kindNames[kind]}</h2>
        <span class="quiet">
          {endTime || wave === undefined ? <When time={startTime} /> : `wave ${wave}`} · {done} of{' '}
          {counted(deletions.length, 'DELETE')} done
        </span>
        <progress aria-label="DELETEs done" value={done} max={deletions.length} />
        <span class="push">
          <Tally statuses={deletions.map(({ state }) => wordFor(state))} />
        </span>
      </div>
      <GraphPicture key={operation.name} teardown={teardown} wordFor={wordFor} />
    </>
  );
}
