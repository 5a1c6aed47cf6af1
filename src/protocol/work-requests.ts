// The requests about unlanded work for which the master may have to wait on git.
import { v4 as uuid } from "uuid";
import type { MergeState } from "../intents/merge-state.ts";
import type { MasterClient } from "./client.ts";

/** Resolves once the master knows what has become of all finished work. */
export async function awaitReview(master: MasterClient): Promise<void> {
  const job = uuid();
  while (await master.request("review", { job }));
}

/** By intent. Undefined if git has not told the master all of it within about `patienceMs`. */
export async function askMergeStates(
  master: MasterClient,
  patienceMs: number,
): Promise<Map<string, MergeState> | undefined> {
  const deadline = performance.now() + patienceMs;
  const job = uuid();
  do {
    const answer = await master.request("mergeStates", { job });
    if ("states" in answer) return new Map(Object.entries(answer.states));
  } while (performance.now() < deadline);
  return undefined;
}
