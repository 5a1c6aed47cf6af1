const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
const STEPS = [
  ...[1, 2, 5, 15, 30].map((count) => count * SECOND),
  ...[1, 2, 5, 10, 15, 30].map((count) => count * MINUTE),
  ...[1, 3, 6, 12].map((count) => count * HOUR),
];
const MOST_TICKS = 7;

/** A few round local times between two moments. */
export function ticksBetween(start: number, end: number): { at: number; label: string }[] {
  const least = (end - start) / MOST_TICKS;
  const step = STEPS.find((each) => each >= least) ?? Math.ceil(least / DAY) * DAY;
  const offset = new Date(end).getTimezoneOffset() * MINUTE;
  const ticks = [];
  for (let at = Math.ceil((start - offset) / step) * step + offset; at < end; at += step)
    ticks.push({ at, label: labelOf(new Date(at), step) });
  return ticks;
}

function labelOf(time: Date, step: number): string {
  const clock = time.toTimeString().slice(0, step < MINUTE ? 8 : 5);
  return step >= DAY || clock === "00:00"
    ? time.toLocaleDateString(undefined, {
        month: "short",
        day: "numeric",
        year: step > 30 * DAY ? "numeric" : undefined,
      })
    : clock;
}
