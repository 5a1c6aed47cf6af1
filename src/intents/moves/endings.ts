// How an intent's waits, turns and work come to an end.
import { handoffOf, type Intent, isHeld, isUnmerged } from "../intent.ts";
import { cancel, finish, leaveUnmerged, narrowTo } from "../intent-states.ts";
import type { UnmergedWork } from "../unmerged-work.ts";
import type { Handoff } from "../verdict.ts";
import { nudgeWaiters } from "./alerts.ts";
import type { Board, Happening } from "./board.ts";
import type { Fate } from "./schemas.ts";
import { settle, withHandoffs } from "./settlement.ts";

export interface Ending {
  ending: Handoff["ending"];
  why: string;
  /** What it leaves that is not in the base branch. */
  unmerged: UnmergedWork[];
}

export function stopWaiting(board: Board, id: string): void {
  cancelRequest(board, id, "its turn ended while it was held");
  settle(board);
}

/** Withdraws a call that the agent has stopped waiting for. It may have been allowed in the same moment. */
export function withdrawCall(board: Board, id: string, call: string): void {
  if (board.find(id)?.request?.change?.call === call) cancelRequest(board, id, "its call was given up");
  const intent = board.find(id);
  if (intent) board.put({ ...intent, pending: intent.pending.filter((change) => change.call !== call) });
  nudgeWaiters(board, id);
  settle(board);
}

/**
 * Ends a turn. Changed work keeps its claims a while, as the turn may have ended on a question, half done.
 */
export function goIdle(board: Board, id: string, releaseAfterMs: number): void {
  stopWaiting(board, id);
  const intent = board.find(id);
  if (intent?.state === "active" && !intent.hasChanges) {
    end(board, id, { ending: "finished", why: "its turn ended with nothing changed", unmerged: [] });
  } else if (intent?.state === "active" && intent.idleUntil === null) {
    const message = `keeps its claims for ${releaseAfterMs / 1000} s`;
    board.put(
      { ...intent, idleUntil: board.now + releaseAfterMs },
      { event: "idle", actor: "agent", message },
    );
  }
  settle(board);
}

export function carryOn(board: Board, id: string): void {
  const intent = board.find(id);
  if (!intent || intent.idleUntil === null) return;
  board.put({ ...intent, idleUntil: null }, { event: "resume", actor: "agent", message: "is working again" });
  settle(board);
}

export function end(board: Board, id: string, { ending, why, unmerged }: Ending): void {
  cancelRequest(board, id, why);
  const intent = board.find(id);
  if (intent?.state === "active") {
    const ended = { ...intent, ended: { at: board.now, ending } };
    const left = unmerged.length > 0 ? leaveUnmerged(ended, unmerged) : finish(ended, "closed");
    const message = unmerged.length > 0 ? `${why}, and its changes are not in the base branch` : why;
    board.put(left, { event: ending === "lapsed" ? "lapse" : "close", actor: "master", message });
    handOff(board, left);
  }
  settle(board);
}

/** Applies what git says has become of an intent's unmerged work. */
export function meetFate(board: Board, id: string, fate: Fate): void {
  const intent = board.find(id);
  if (!intent || !isUnmerged(intent)) return;
  if (fate.state === "unmerged") board.put(narrowTo(intent, fate.unmerged));
  else {
    // It may be waiting to carry on, and that wait is not over.
    const request = intent.request && { ...intent.request, stateIfWithdrawn: fate.state };
    board.put(
      { ...finish(intent, fate.state), ...(request && { state: "held", request }) },
      { event: fate.state === "merged" ? "merge" : "abandon", actor: "master", message: fate.why },
    );
  }
  settle(board);
}

/** Gives a handoff to each intent that was waiting for `ended`. */
export function handOff(board: Board, ended: Intent): void {
  for (const waiter of board.live.filter(isHeld)) {
    const waitedForIt = waiter.request.conflicts.some(
      ({ intent, activity }) => intent === ended.id && (activity === "working" || activity === "idle"),
    );
    if (waitedForIt) board.put(withHandoffs(waiter, [{ ...handoffOf(ended), waitedFor: true }]));
  }
}

export function cancelRequest(
  board: Board,
  id: string,
  message: string,
  cause: Pick<Happening, "event" | "actor"> = { event: "cancel", actor: "agent" },
): void {
  const intent = board.find(id);
  if (intent && isHeld(intent)) board.put(cancel(intent), { ...cause, message });
  // A refusal that was never collected must not answer a later turn.
  else if (intent?.refusal) board.put(cancel(intent));
}
