// What a sync of its worktree means for an intent.
import { asOther, isCounted } from "../intent.ts";
import type { IntentSet } from "./intent-set.ts";
import { addNotices, noticeFrom } from "./notices.ts";
import type { MoveParams } from "./schemas.ts";

/** Logs the sync. If files have changed, the gates' pass no longer stands, and an agent that did not ask is told. */
export function recordSync(intents: IntentSet, params: MoveParams<"synced">): void {
  const { snapshot, actor, summary, files, hasAsked } = params;
  const intent = intents.find(params.intent);
  if (!intent) return;
  const hasChanged = files !== "" && isCounted(intent);
  intents.put(
    { ...intent, gates: hasChanged && intent.gates === "passed" ? null : intent.gates },
    { event: "sync", actor, message: `its worktree ${summary}`, detail: { snapshot } },
  );
  if (hasChanged && !hasAsked)
    addNotices(intents, intent.id, [noticeFrom(asOther(intent), "sync", files, snapshot)]);
}
