import type { VNode } from 'preact';
import { kindNames } from '../../../render/kind-names.js';
import { ask } from '../ask.js';
import { Badge } from '../parts/badge.js';
import { Notice } from '../parts/problem.js';
import { When } from '../parts/small.js';
import { Loaded } from '../parts/states.js';
import { stackHref } from '../route.js';
import { type Live, pace, useLive } from '../use-live.js';
import type { Followed } from '../use-operation.js';
import { dateText } from '../words.js';
import { callerText } from './operation-words.js';
import { Outcomes } from './outcomes.js';
import { Timeline } from './timeline.js';

interface OperationsProps {
  stack: string;
  live: Live<Followed>;
  /** The operation whose error the page already shows. */
  reported?: string;
}

export function Operations({ stack, live, reported }: OperationsProps): VNode {
  const history = useLive(
    stack,
    () => ask('operations', { stack }),
    ({ items }) => (items.some(({ endTime }) => !endTime) ? pace.busyMs : pace.idleMs),
  );
  return (
    <div class="split">
      <nav class="history" aria-label="History">
        <Loaded live={history} isInner>
          {({ items, isCut }) => (
            <>
              {items.map((operation) => (
                <a
                  key={operation.name}
                  href={stackHref(stack, 'operations', operation.name)}
                  aria-current={operation.name === live.value?.operation.name ? 'true' : undefined}
                >
                  <b>{kindNames[operation.kind]}</b>
                  <Badge status={operation.status} />
                  <small>
                    <When time={operation.startTime} /> · {callerText(operation)}
                  </small>
                </a>
              ))}
              {isCut && <p class="hint">Older operations are not listed.</p>}
            </>
          )}
        </Loaded>
      </nav>
      <div>
        <Loaded live={live} isInner>
          {(followed) => <Operation stack={stack} followed={followed} reported={reported} />}
        </Loaded>
      </div>
    </div>
  );
}

function Operation({ stack, followed, reported }: Omit<OperationsProps, 'live'> & { followed: Followed }): VNode {
  const { name, kind, status, startTime, endTime, commit, error, warnings = [], ...result } = followed.operation;
  const { deletedResources, detachedResources, failedResources } = result;
  return (
    <>
      <div class="toolbar">
        <h2>{kindNames[kind]}</h2>
        <Badge status={status} />
        <span class="quiet">
          {dateText(startTime)}
          {commit && ` · commit ${commit.slice(0, 8)}`}
          {endTime &&
            ` · ${deletedResources.length} deleted, ${detachedResources.length} detached, ${failedResources.length} failed`}
        </span>
        {followed.teardown.deletions.length > 0 && (
          <a class="push" href={stackHref(stack, 'graph', name)}>
            Its delete graph
          </a>
        )}
      </div>
      {error && name !== reported && <Notice tone={status === 'canceled' ? 'warn' : 'bad'} problem={error} />}
      {warnings.map((warning, place) => (
        <Notice key={place} tone="warn" problem={warning} />
      ))}
      <Timeline followed={followed} />
      <Outcomes
        title="Not deleted"
        rows={[
          ...failedResources.map(({ id, error }) => ({ id, status: 'failed', reason: error })),
          ...detachedResources.map(({ id, reason }) => ({ id, status: 'detached', reason })),
        ]}
      />
    </>
  );
}
