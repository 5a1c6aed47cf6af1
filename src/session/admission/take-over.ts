import { setTimeout as sleep } from "node:timers/promises";
import { ExitCode, TetherError } from "../../core/errors.ts";
import type { MasterClient } from "../../protocol/client.ts";
import type { Params } from "../../protocol/operations.ts";

/** The last owner may still be saying goodbye. */
const PATIENCE_MS = 10_000;
const POLL_MS = 50;

/** Returns the ids of the news that the intent's agent has heard. */
export async function takeOver(
  master: MasterClient,
  params: Params<"takeOver">,
  signal: AbortSignal,
): Promise<string[]> {
  const deadline = performance.now() + PATIENCE_MS;
  for (;;) {
    signal.throwIfAborted();
    const answer = await master.request("takeOver", params);
    if ("heard" in answer) return answer.heard;
    if (performance.now() > deadline) {
      throw new TetherError(`${answer.reason}. Wait for it, or end it with \`tether stop\`.`, ExitCode.held);
    }
    await sleep(POLL_MS);
  }
}
