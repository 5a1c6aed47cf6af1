// How an intent's waits, turns and work come to an end.
import { handoffOf, type Intent, isHeld, isUnmerged } from "../intent.ts";
import { cancel, finish, leaveUnmerged, narrowTo } from "../intent-states.ts";
import { WAITING_FOR } from "../pause-wording.ts";
import type { UnmergedWork } from "../unmerged-work.ts";
import type { Handoff } from "../verdict.ts";
import type { IntentSet, LogEvent } from "./intent-set.ts";
import { recheckWaiters } from "./notices.ts";
import type { MoveParams, WorkOutcome } from "./schemas.ts";
import { serveQueue, withHandoffs } from "./serve-queue.ts";

interface IntentEnding {
  ending: Handoff["ending"];
  why: string;
  /** What it leaves that is not in the base branch. */
  unmerged: UnmergedWork[];
}

export function stopWaiting(intents: IntentSet, id: string): void {
  cancelRequest(intents, id, "its turn ended while it was held");
  serveQueue(intents);
}

/** Withdraws a call that the agent has stopped waiting for. It may have been allowed in the same moment. */
export function withdrawCall(intents: IntentSet, id: string, call: string): void {
  if (intents.find(id)?.request?.change?.call === call) cancelRequest(intents, id, "its call was given up");
  const intent = intents.find(id);
  if (intent) intents.put({ ...intent, pending: intent.pending.filter((change) => change.call !== call) });
  recheckWaiters(intents, id);
  serveQueue(intents);
}

/** Ends a turn. Changed work keeps its claims a while, as its user may have more to say. */
export function goIdle(
  intents: IntentSet,
  { intent: id, releaseAfterMs, pause = null }: MoveParams<"idle">,
): void {
  stopWaiting(intents, id);
  const intent = intents.find(id);
  if (intent?.state === "active" && !intent.hasChanges) {
    end(intents, id, { ending: "finished", why: "its turn ended with nothing changed", unmerged: [] });
  } else if (intent?.state === "active" && (intent.idleUntil === null || intent.pause !== pause)) {
    const message = `${pause ? `is ${WAITING_FOR[pause]}, and ` : ""}keeps its claims for ${releaseAfterMs / 1000} s`;
    intents.put(
      { ...intent, idleUntil: intents.now + releaseAfterMs, pause },
      { event: "idle", actor: "agent", message },
    );
  } else if (intent?.state === "unmerged" && intent.ended && intent.ended.ending !== "finished" && !pause) {
    // Its pause had run out, and its user's answer has called for no more changes.
    intents.put({ ...intent, ended: { ...intent.ended, ending: "finished" } });
  }
  serveQueue(intents);
}

/** Begins or ends a pause that has no time limit: at a prompt in the middle of a turn, or under the user's own plan. */
export function setPause(intents: IntentSet, { intent: id, pause }: MoveParams<"pause">): void {
  const intent = intents.find(id);
  if (intent?.state !== "active" || intent.idleUntil !== null || intent.pause === pause) return;
  intents.put({ ...intent, pause });
  serveQueue(intents);
}

export function carryOn(intents: IntentSet, id: string): void {
  const intent = intents.find(id);
  if (!intent || (intent.idleUntil === null && !intent.pause)) return;
  intents.put(
    { ...intent, idleUntil: null, pause: null },
    { event: "resume", actor: "agent", message: "is working again" },
  );
  serveQueue(intents);
}

export function end(intents: IntentSet, id: string, { ending, why, unmerged }: IntentEnding): void {
  cancelRequest(intents, id, why);
  const intent = intents.find(id);
  if (intent?.state === "active") {
    const ended = { ...intent, ended: { at: intents.now, ending: endingOf(intent, ending) } };
    const left = unmerged.length > 0 ? leaveUnmerged(ended, unmerged) : finish(ended, "closed");
    const message = unmerged.length > 0 ? `${why}, and its changes are not in the base branch` : why;
    intents.put(left, { event: ending === "lapsed" ? "lapse" : "close", actor: "master", message });
    handOff(intents, left);
  }
  serveQueue(intents);
}

/** Paused work has not finished, however quietly its session ends. */
function endingOf({ pause }: Intent, ending: Handoff["ending"]): Handoff["ending"] {
  if (ending !== "finished" || !pause) return ending;
  return pause === "question" ? "unanswered" : "interrupted";
}

/** Applies what git says has become of an intent's unmerged work. */
export function applyWorkOutcome(intents: IntentSet, id: string, outcome: WorkOutcome): void {
  const intent = intents.find(id);
  if (!intent || !isUnmerged(intent)) return;
  if (outcome.state === "unmerged") intents.put(narrowTo(intent, outcome.unmerged));
  else {
    // It may be waiting to carry on, and that wait is not over.
    const request = intent.request && { ...intent.request, stateIfWithdrawn: outcome.state };
    intents.put(
      { ...finish(intent, outcome.state), ...(request && { state: "held", request }) },
      { event: outcome.state === "merged" ? "merge" : "abandon", actor: "master", message: outcome.why },
    );
  }
  serveQueue(intents);
}

/** Gives a handoff to each intent that was waiting for `ended`. */
export function handOff(intents: IntentSet, ended: Intent): void {
  for (const waiter of intents.waitingFor(ended.id)) {
    const waitedForIt = waiter.request.conflicts.some(
      ({ intent, activity }) => intent === ended.id && (activity === "working" || activity === "idle"),
    );
    if (waitedForIt) intents.put(withHandoffs(waiter, [{ ...handoffOf(ended), waitedFor: true }]));
  }
}

export function cancelRequest(
  intents: IntentSet,
  id: string,
  message: string,
  cause: Pick<LogEvent, "event" | "actor"> = { event: "cancel", actor: "agent" },
): void {
  const intent = intents.find(id);
  if (intent && isHeld(intent)) intents.put(cancel(intent), { ...cause, message });
  // A refusal that was never collected must not answer a later turn.
  else if (intent?.refusal) intents.put(cancel(intent));
}
