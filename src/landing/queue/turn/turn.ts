// One process's turn at the queue. It holds the lock, and plays rounds for everyone who is waiting.
import { reasonFor } from "../../stops.ts";
import type { Entry } from "../entry.ts";
import type { Queue } from "../queue.ts";
import { isReady } from "../rules/order.ts";
import { LandingRecorder } from "./landing-recorder.ts";
import { Outdated, playRound } from "./round.ts";
import { Trials } from "./trials.ts";

/** How many rounds in a row may be overtaken by others' moves of the base branch. */
const MOST_ATTEMPTS = 5;

/** Plays rounds for as long as `nextBatch` gives one. */
export async function takeTurn(queue: Queue, nextBatch: () => Entry[], signal: AbortSignal): Promise<void> {
  const trials = new Trials({
    workspace: queue.workspace,
    commandOf: (gate) => queue.commandOf(gate),
    signal,
  });
  const recorder = new LandingRecorder(queue);
  await recorder.recover();
  try {
    for (let batch = nextBatch(), attempt = 1; batch[0]; batch = nextBatch()) {
      const base = queue.base(batch[0].terms.baseBranch);
      try {
        await playRound({ queue, base, trials, recorder, signal }, batch);
        attempt = 1;
      } catch (error) {
        signal.throwIfAborted();
        if (error instanceof Outdated && attempt++ < MOST_ATTEMPTS) continue;
        const reason =
          error instanceof Outdated ? `${error.message}. Land again once that is over.` : reasonFor(error);
        queue.settle(batch.filter(isReady), { state: "blocked", reason });
      }
      await queue.tellMaster();
    }
  } finally {
    await trials.close();
  }
}
