import type { Clock } from './clock.js';

/** Turns Azure's seconds into the clock's time at the chosen speed, and tracks what is scheduled. */
export class Timer {
  readonly #byDueTime = new Map<number, { tasks: (() => void)[]; cancel(): void }>();

  constructor(
    private readonly clock: Clock,
    readonly speed: number,
    private readonly afterTasks: () => void,
  ) {}

  now(): number {
    return this.clock.now();
  }

  timestamp(): string {
    return new Date(this.now()).toISOString();
  }

  toMs(seconds: number): number {
    return (seconds * 1000) / this.speed;
  }

  dueIn(seconds: number): number {
    return this.now() + this.toMs(seconds);
  }

  /** A time that cannot be read counts as long ago. */
  hasPassed(seconds: number, since: string): boolean {
    return !(this.now() < Date.parse(since) + this.toMs(seconds));
  }

  after(seconds: number, task: () => void): void {
    this.at(this.dueIn(seconds), task);
  }

  /** Tasks with the same due time run together and in order, so a DELETE's answer never overtakes the delete. */
  at(dueAt: number, task: () => void): void {
    const pending = this.#byDueTime.get(dueAt);
    if (pending) {
      pending.tasks.push(task);
      return;
    }
    const tasks = [task];
    const cancel = this.clock.schedule(Math.max(0, dueAt - this.now()), () => {
      this.#byDueTime.delete(dueAt);
      for (const due of tasks) due();
      this.afterTasks();
    });
    this.#byDueTime.set(dueAt, { tasks, cancel });
  }

  stop(): void {
    for (const { cancel } of this.#byDueTime.values()) cancel();
    this.#byDueTime.clear();
  }
}
