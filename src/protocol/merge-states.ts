// Asking the master how far each piece of work is from landing.
import type { MergeState } from "../intents/merge-state.ts";
import type { MasterClient } from "./client.ts";

/** By intent. Undefined if git has not told the master all of it within about `patienceMs`. */
export async function askMergeStates(
  master: MasterClient,
  patienceMs: number,
): Promise<Map<string, MergeState> | undefined> {
  const deadline = performance.now() + patienceMs;
  do {
    const answer = await master.request("mergeStates", {});
    if ("states" in answer) return new Map(Object.entries(answer.states));
  } while (performance.now() < deadline);
  return undefined;
}
