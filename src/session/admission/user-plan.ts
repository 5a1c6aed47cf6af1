import { ExitCode, TetherError } from "../../core/errors.ts";
import { shellQuote } from "../../core/text.ts";
import type { Continue } from "../../intents/verdict.ts";
import { MAIN_AGENT, type ToolEffect } from "../checkpoints.ts";
import { gaveUp } from "../failures.ts";
import { GuardedCall } from "./guarded-call.ts";
import type { IntentClient } from "./intent-client.ts";
import type { AdmissionParts } from "./parts.ts";

/** Waits until a command may start on its user's own plan, and throws if it may not. */
export async function admitUserPlan(
  intent: IntentClient,
  parts: AdmissionParts,
  { cwd, signal }: { cwd: string; signal: AbortSignal },
): Promise<Continue> {
  const mayWait = parts.settings.onConflict !== "fail";
  const effect = effectOfStart(parts, cwd);
  for (;;) {
    const call = new GuardedCall(effect, MAIN_AGENT, parts.scratchFolder);
    const verdict = await intent.verdict({ mayWait, call, signal });
    if (!verdict) {
      intent.cancel();
      throw call.objection
        ? new TetherError(`the command was not run. ${call.objection}`, ExitCode.held)
        : signal.reason;
    }
    if (verdict.verdict === "continue") {
      await intent.begin(call, verdict);
      return verdict;
    }
    if (verdict.cause !== "removed") throw gaveUp(verdict);
    // There is nobody to ask for another plan, and one that still needs what was removed waits.
    intent.propose(intent.plans, cwd);
  }
}

/** An agent's calls come one by one. A command with no guard is one long call, which is read as a shell would run it. */
export function effectOfStart({ editsAreSeen, argv }: AdmissionParts, cwd: string): ToolEffect {
  if (editsAreSeen) return { kind: "edit", edits: [] };
  const words = argv?.map((word) => (/^[\w@%+:,./-]+$/.test(word) ? word : shellQuote(word)));
  return words ? { kind: "shell", command: words.join(" "), cwd } : { kind: "change" };
}
