// A small stand-in for the Azure Functions host. docs/local.md lists how it differs.
import { Cleanup } from '../cleanup.js';
import type { Hook } from './core-contract.js';
import { readHostSettings } from './host-json.js';
import type { HttpListener } from './http-listener.js';
import { startHttpTriggers } from './http-trigger.js';
import { type AppFunction, type FunctionApp, loadApp } from './load-app.js';
import type { Log } from './log.js';
import { Pacer } from './pacer.js';
import { pauseUntil } from './pause.js';
import type { QueueSource } from './queue-source.js';
import { startQueueTrigger } from './queue-trigger.js';
import { startTimerTrigger } from './timer-trigger.js';
import type { Trigger } from './trigger.js';

export interface HostOptions {
  importApp: () => Promise<unknown>;
  listener: HttpListener;
  queues: QueueSource;
  speed: number;
  log: Log;
  /** Runs while the app answers requests, and has yet to take up a message or a timer. */
  beforeWork?(): Promise<void>;
}

export interface Host {
  /** Stops the triggers and runs the app's last hooks. The listener and the queue source stay the caller's to close. */
  close(): Promise<void>;
}

const shutdownGraceMs = 5_000;
const triggerTypes = ['httpTrigger', 'serviceBusTrigger', 'timerTrigger'] as const;

export async function startHost({ importApp, listener, queues, speed, log, beforeWork }: HostOptions): Promise<Host> {
  const settings = readHostSettings();
  const app = await loadApp(importApp);
  checkTriggerTypes(app);
  const triggeredBy = (type: (typeof triggerTypes)[number]): AppFunction[] =>
    [...app.functions].filter(({ trigger }) => trigger.type === type);

  const cleanup = new Cleanup();
  const hookData: Record<string, unknown> = {};
  const triggers: Trigger[] = [];
  const pacer = new Pacer();
  cleanup.add(() => pacer.close());
  // Also after a failed start, which may have opened connections.
  cleanup.add(() => runHooks(app.hooks.appTerminate, hookData));
  cleanup.add(() => stopTriggers(triggers, log));
  try {
    await runHooks(app.hooks.appStart, hookData);
    triggers.push(startHttpTriggers(triggeredBy('httpTrigger'), listener, settings.routePrefix, log));
    await beforeWork?.();
    for (const each of triggeredBy('serviceBusTrigger')) {
      triggers.push(await startQueueTrigger(each, queues, pacer, settings, log));
    }
    for (const each of triggeredBy('timerTrigger')) triggers.push(startTimerTrigger(each, speed, log));
  } catch (error) {
    await cleanup.runAndThrow(error);
  }
  return { close: () => cleanup.run() };
}

function checkTriggerTypes(app: FunctionApp): void {
  for (const { metadata, trigger } of app.functions) {
    if (!triggerTypes.some((type) => type === trigger.type)) {
      throw new Error(`Function "${metadata.name}" has a ${trigger.type}, which the local host does not run.`);
    }
  }
}

async function runHooks(hooks: Set<Hook>, hookData: Record<string, unknown>): Promise<void> {
  for (const hook of hooks) await hook({ hookData });
}

async function stopTriggers(triggers: Trigger[], log: Log): Promise<void> {
  const stopped = new AbortController();
  void Promise.allSettled(triggers.map((trigger) => trigger.stop())).then(() => stopped.abort());
  await pauseUntil(Date.now() + shutdownGraceMs, stopped.signal);
  if (!stopped.signal.aborted) log('Stopping while a function is still running. Its message will be delivered again.');
}
