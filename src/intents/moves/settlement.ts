// Serves the queue: grants or refuses what can be, and explains every other wait.
import { isDeepStrictEqual } from "node:util";
import { shortId } from "../../core/text.ts";
import { editedPath } from "../change.ts";
import { type HeldIntent, handoffOf, isUnmerged } from "../intent.ts";
import { grant, refuse } from "../intent-states.ts";
import type { Conflict, Handoff } from "../verdict.ts";
import { cedeToOthers, conflictOf, noticesFor, removedFrom } from "../verdicts/obstacle.ts";
import { type Standing, surveyQueue } from "../verdicts/queue.ts";
import { noteCompany } from "./authorship.ts";
import type { Board, Happening } from "./board.ts";

const MAX_HANDOFFS = 20;

/** The intent whose request has only just been made, or made again. */
export interface Asker {
  id: string;
  mayWait: boolean;
}

/** Answers every request that can be answered, one at a time, as each answer changes the rest. */
export function settle(board: Board, asker?: Asker): void {
  for (;;) {
    const standings = surveyQueue(board.counted);
    if (standings.some((standing) => answer(board, standing, asker))) continue;
    for (const { waiter, obstacles } of standings) explainHold(board, waiter, obstacles.map(conflictOf));
    return;
  }
}

export function grantRequest(board: Board, held: HeldIntent, happening?: Happening): void {
  const granted = grant(isUnmerged(held) ? cedeToOthers(held, board.live) : held);
  const isUncontested = held.request.change && held.request.claims.length === 0;
  board.put(isUncontested ? granted : { ...granted, notices: noticesFor(granted, board.live) }, happening);
  if (held.request.change) noteCompany(board, held.id);
}

/** Adds handoffs. A later one about the same ending takes the earlier one's place. */
export function withHandoffs(intent: HeldIntent, handoffs: Handoff[]): HeldIntent {
  const earlier = intent.handoffs.filter(({ id }) => !handoffs.some((handoff) => handoff.id === id));
  return { ...intent, handoffs: [...earlier, ...handoffs].slice(-MAX_HANDOFFS) };
}

/** A log event whose message is `lead`, followed by each conflict's evidence. */
export function aboutConflicts(
  event: Happening["event"],
  actor: Happening["actor"],
  lead: string,
  conflicts: Conflict[],
): Happening {
  const reasons = conflicts.map(({ intent, evidence }) => `${shortId(intent)} ${evidence}`).join("; ");
  return { event, actor, message: `${lead} ${reasons}`, detail: { blocked_by: blockerIds(conflicts) } };
}

/** Grants or refuses one request, if it can be. Returns whether it did. */
function answer(board: Board, standing: Standing, asker: Asker | undefined): boolean {
  const { waiter, obstacles, deadlocked } = standing;
  const isAsking = waiter.id === asker?.id;
  if (obstacles.length === 0) {
    // Files may have changed since a tool call was judged, so it keeps its place until it asks again.
    if (waiter.request.change && !isAsking) return false;
    letThrough(board, standing);
    return true;
  }
  if (askForNewPlan(board, standing)) return true;
  if (!deadlocked && !(isAsking && !asker.mayWait)) return false;

  const conflicts = obstacles.map(conflictOf);
  const lead = deadlocked ? "waiting would deadlock, as" : "will not wait, and";
  const refused = refuse(waiter, {
    verdict: "refuse",
    cause: deadlocked ? "deadlock" : "overlap",
    conflicts,
  });
  board.put(refused, aboutConflicts("refuse", "master", lead, conflicts));
  return true;
}

function letThrough(board: Board, { waiter, passed }: Standing): void {
  const { change, since } = waiter.request;
  const unheard = passed
    .map(({ other }) => handoffOf(other))
    .filter(({ id }) => !waiter.handoffs.some((handoff) => handoff.id === id));
  // Should the other take its work up again, these files conflict whatever either does next.
  const waivers = passed.flatMap(({ other, overlaps }) =>
    overlaps.filter(({ cause }) => editedPath(cause)).map(({ cause }) => ({ intent: other.id, cause })),
  );
  const happening: Happening | undefined =
    passed.length > 0
      ? aboutConflicts("continue", "master", "continues, though the unmerged", passed.map(conflictOf))
      : !change || since < board.now
        ? { event: "continue", actor: "master", message: "nothing is in its way" }
        : undefined;
  grantRequest(
    board,
    { ...withHandoffs(waiter, unheard), waivers: [...waiter.waivers, ...waivers] },
    happening,
  );
}

/**
 * Refuses a plan that needs what finished work has removed, but only once. If it still needs that, it waits.
 */
function askForNewPlan(board: Board, { waiter, obstacles }: Standing): boolean {
  const handoffs = obstacles.flatMap((obstacle): Handoff[] => {
    const removed = removedFrom(waiter, obstacle);
    if (removed.length === 0) return [];
    const handoff = { ...handoffOf(obstacle.other), removed };
    const earlier = waiter.handoffs.find(({ id }) => id === handoff.id);
    return earlier?.removed.length ? [] : [{ ...handoff, waitedFor: earlier?.waitedFor ?? false }];
  });
  if (handoffs.length === 0) return false;
  const conflicts = obstacles.filter(({ against }) => against === "unmerged").map(conflictOf);
  const refused = refuse(withHandoffs(waiter, handoffs), {
    verdict: "refuse",
    cause: "removed",
    conflicts,
    handoffs,
  });
  board.put(refused, aboutConflicts("refuse", "master", "needs a new plan, as the unmerged", conflicts));
  return true;
}

function explainHold(board: Board, waiter: HeldIntent, conflicts: Conflict[]): void {
  const before = waiter.request.conflicts;
  if (isSame(before, conflicts)) return;
  const isNews = conflicts.length > 0 && !isDeepStrictEqual(blockerIds(before), blockerIds(conflicts));
  const happening = isNews ? aboutConflicts("hold", "master", "waits, as", conflicts) : undefined;
  board.put({ ...waiter, request: { ...waiter.request, conflicts } }, happening);
}

function blockerIds(conflicts: Conflict[]): string[] {
  return conflicts.map(({ intent }) => intent);
}

/**
 * Whether two lists of conflicts are equal. This runs for every waiter after every move, where
 * `isDeepStrictEqual` is too slow; a conflict is flat.
 */
function isSame(before: Conflict[], after: Conflict[]): boolean {
  const isSameAt = (conflict: Conflict, index: number): boolean => {
    const other = after[index] as Conflict;
    const keys = Object.keys(conflict) as (keyof Conflict)[];
    return keys.length === Object.keys(other).length && keys.every((key) => conflict[key] === other[key]);
  };
  return before.length === after.length && before.every(isSameAt);
}
