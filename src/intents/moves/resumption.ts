// An intent that outlives its process: its session waits for the user, and another process carries on.
import { isDeepStrictEqual } from "node:util";
import { awaitsInput, isLive, type ProcessIdentity, UNTIL_INPUT } from "../intent.ts";
import { assumeWritten, noteHeard } from "../intent-states.ts";
import { cancelRequest, end } from "./endings.ts";
import type { IntentSet } from "./intent-set.ts";
import { recheckWaiters } from "./notices.ts";
import type { MoveResult } from "./schemas.ts";
import { serveQueue } from "./serve-queue.ts";

export function awaitInput(intents: IntentSet, id: string): void {
  cancelRequest(intents, id, "its session waits for input");
  const found = intents.find(id);
  const intent = found?.state === "active" && !awaitsInput(found) ? assumeWritten(found) : undefined;
  if (intent?.footprints.length === 0) {
    end(intents, id, { ending: "finished", why: "it waits for input with nothing changed", unmerged: [] });
  } else if (intent) {
    // No process has this start time. The last owner may live on, as a program that uses the library does.
    const owner = { pid: intent.owner.pid, started: "gone" };
    intents.put(
      { ...noteHeard(intent, intent.alerts), owner, idleUntil: UNTIL_INPUT },
      { event: "idle", actor: "agent", message: "keeps its claims while it waits for input" },
    );
  }
  serveQueue(intents);
}

/** Gives an intent to a new process, which numbers its submissions afresh and knows none of the old calls. */
export function takeOver(
  intents: IntentSet,
  id: string,
  owner: ProcessIdentity,
  gone: ProcessIdentity | null,
): MoveResult<"takeOver"> {
  const found = intents.find(id);
  if (!found) return { heard: [] };
  if (isLive(found) && ![owner, gone].some((each) => isDeepStrictEqual(found.owner, each))) return null;
  cancelRequest(intents, id, "another process carries on with it");
  const left = assumeWritten(intents.get(id));
  const intent = noteHeard(left, left.hasChanges ? left.handoffs : []);
  intents.put(
    { ...intent, owner, revision: 0, idleUntil: null, pause: null },
    isLive(intent)
      ? { event: "resume", actor: "agent", message: `carries on in process ${owner.pid}` }
      : undefined,
  );
  recheckWaiters(intents, id);
  serveQueue(intents);
  return { heard: intent.heard };
}
