// Lets long work share the event loop with verdicts.
import { setImmediate } from "node:timers/promises";

const LONGEST_TURN_MS = 10;

let turnStarted = 0;

export function isTurnOver(): boolean {
  return performance.now() - turnStarted > LONGEST_TURN_MS;
}

/** Waits for a turn with time left in it. All long work shares one turn, so more of it delays a verdict no further. */
export async function nextTurn(): Promise<void> {
  const ended = turnStarted;
  await setImmediate();
  if (turnStarted === ended) turnStarted = performance.now();
  else if (isTurnOver()) await nextTurn();
}
