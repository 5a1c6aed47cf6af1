import { setTimeout as sleep } from "node:timers/promises";
import { ExitCode, TetherError } from "../../core/errors.ts";
import type { MasterClient } from "../../protocol/client.ts";
import type { OperationParams } from "../../protocol/operations.ts";

/** How long to wait for the last owner, which may still be exiting. */
const TIMEOUT_MS = 10_000;
const POLL_MS = 50;

/**
 * Takes an intent from the process that had it. Returns the ids of the notices and handoffs that its agent
 * has heard.
 */
export async function takeOver(
  master: MasterClient,
  params: OperationParams<"takeOver">,
  signal: AbortSignal,
): Promise<string[]> {
  const deadline = performance.now() + TIMEOUT_MS;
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
