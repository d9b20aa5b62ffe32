const unitsMs = [86_400_000, 3_600_000, 60_000, 1_000];

/** Reads an ISO 8601 duration of whole days, hours, minutes and seconds, such as `PT1H30M`. */
export function durationMs(text: string): number | undefined {
  const parts = /^P(?:(\d{1,9})D)?(?:T(?=\d)(?:(\d{1,9})H)?(?:(\d{1,9})M)?(?:(\d{1,9})S)?)?$/i.exec(text);
  return parts ? unitsMs.reduce((sum, unit, index) => sum + unit * Number(parts[index + 1] ?? 0), 0) : undefined;
}

const deadlineMaxMs = 7 * 86_400_000;

/** From a second to a week. */
export function isDeadline(text: string): boolean {
  const ms = durationMs(text) ?? 0;
  return ms > 0 && ms <= deadlineMaxMs;
}
