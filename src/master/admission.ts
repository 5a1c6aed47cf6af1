// What each request does to the board. Every one leaves the queue settled.
import { isDeepStrictEqual } from "node:util";
import { type Claim, claimedFiles } from "../core/claim.ts";
import { TetherError } from "../core/errors.ts";
import {
  blank,
  type Claimant,
  cancel,
  colleagueOf,
  enqueue,
  finish,
  grant,
  type HeldIntent,
  type Intent,
  isGranted,
  isHeld,
  isLive,
  refuse,
} from "../core/intent.ts";
import type { Plan } from "../core/plan.ts";
import { conflictOf, noticesFor, surveyQueue } from "../core/queue.ts";
import { shortId, unique } from "../core/text.ts";
import type { Conflict, Handoff, Refusal, Verdict } from "../core/verdict.ts";
import type { Board, Happening } from "./board.ts";

const MAX_HANDOFFS = 20;

export interface Submission {
  claimant: Claimant;
  revision: number;
  plan: Plan;
  /** False asks for a refusal in place of a hold. */
  mayWait: boolean;
}

/** The standing answer to a submission, or nothing if it is new or its intent has since ended. */
export function currentVerdict(board: Board, { claimant, revision }: Submission): Verdict | undefined {
  const intent = board.find(claimant.id);
  if (!intent || revision > intent.revision) return undefined;
  if (intent.refusal) return intent.refusal;
  if (isHeld(intent)) return { verdict: "hold", conflicts: intent.request.conflicts };
  if (!isLive(intent)) return undefined;
  const { claims, handoffs, notices } = intent;
  return { verdict: "continue", files: claimedFiles(claims), handoffs, notices };
}

export function submit(board: Board, submission: Submission, claims: Claim[]): Verdict {
  const standing = currentVerdict(board, submission);
  if (standing) return standing;

  const { claimant, revision, plan, mayWait } = submission;
  const known = board.find(claimant.id) ?? blank(claimant, plan, board.now);
  const ticket = 1 + board.live.reduce((last, { request }) => Math.max(last, request?.ticket ?? 0), 0);
  board.put(enqueue({ ...known, ...claimant, revision }, plan, claims, ticket, board.now), {
    event: "submit",
    state: "pending",
    actor: "agent",
    message: plan.summary,
    detail: { claimant, plan, claims },
  });
  settle(board, mayWait ? undefined : claimant.id);

  const verdict = currentVerdict(board, submission);
  if (!verdict) throw new Error("a settled submission has no verdict");
  return verdict;
}

/** A change is about to be made on the strength of a continue. */
export function beginChange(board: Board, id: string): void {
  carryOn(board, id);
  const intent = board.find(id);
  if (intent && !intent.hasChanges) board.put({ ...intent, hasChanges: true });
}

export function recordChanges(board: Board, id: string, files: string[], branch: string | null): void {
  const intent = board.find(id);
  if (intent) board.put({ ...intent, branch, changedFiles: unique([...intent.changedFiles, ...files]) });
  settle(board);
}

export function stopWaiting(board: Board, id: string): void {
  cancelRequest(board, id, "its turn ended while it was held");
  settle(board);
}

/** The turn may have ended on a question with the work half done, so changed work keeps its claims a while. */
export function goIdle(board: Board, id: string, releaseAfterMs: number): void {
  stopWaiting(board, id);
  const intent = board.find(id);
  if (intent?.state === "active" && !intent.hasChanges) {
    end(board, id, "finished", "its turn ended with nothing changed");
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

export function end(board: Board, id: string, ending: Handoff["ending"], why: string): void {
  cancelRequest(board, id, why);
  const intent = board.find(id);
  if (intent?.state === "active") {
    handOff(board, intent, ending);
    board.put(finish(intent, "closed"), { event: "close", actor: "master", message: why });
  }
  settle(board);
}

export function allow(board: Board, intent: Intent): void {
  const held = requireHeld(intent);
  const obstacles = surveyQueue(board.live).find(({ waiter }) => waiter.id === held.id)?.obstacles ?? [];
  const waivers = obstacles.flatMap(({ other, overlaps }) =>
    overlaps.map(({ cause }) => ({ intent: other.id, cause })),
  );
  const happening = aboutConflicts("allow", "user", "continues although", held.request.conflicts);
  grantRequest(board, { ...held, waivers: [...held.waivers, ...waivers] }, happening);
  settle(board);
}

export function replan(board: Board, intent: Intent): void {
  const held = requireHeld(intent);
  const { conflicts } = held.request;
  const happening = aboutConflicts("replan", "user", "is asked for another plan, as", conflicts);
  board.put(refuse(held, { verdict: "refuse", cause: "replan", conflicts }), happening);
  settle(board);
}

export function release(board: Board, intent: Intent): void {
  requireLive(intent);
  if (isGranted(intent)) handOff(board, intent, "interrupted");
  const refusal: Refusal | null = isHeld(intent)
    ? { verdict: "refuse", cause: "released", conflicts: intent.request.conflicts }
    : null;
  const released = { ...finish(intent, "abandoned"), refusal };
  board.put(released, { event: "release", actor: "user", message: "gives up its claims" });
  settle(board);
}

/** Only records the order: the claims stand until the process is really gone. */
export function noteStop(board: Board, intent: Intent, isRunning: boolean): void {
  if (!isRunning) requireLive(intent);
  board.put(intent, { event: "stop", actor: "user", message: `ends process ${intent.owner.pid}` });
}

/** Grants or refuses what can be, one at a time as each changes the rest, and explains every other wait. */
function settle(board: Board, unwillingToWait?: string): void {
  for (;;) {
    const standings = surveyQueue(board.live);
    const next = standings.find(
      ({ waiter, obstacles, deadlocked }) =>
        deadlocked || obstacles.length === 0 || waiter.id === unwillingToWait,
    );
    if (!next) {
      for (const { waiter, obstacles } of standings) explainHold(board, waiter, obstacles.map(conflictOf));
      return;
    }
    const conflicts = next.obstacles.map(conflictOf);
    if (conflicts.length === 0) {
      grantRequest(board, next.waiter, {
        event: "continue",
        actor: "master",
        message: "nothing is in its way",
      });
    } else {
      const cause = next.deadlocked ? "deadlock" : "overlap";
      const lead = next.deadlocked ? "waiting would deadlock, as" : "will not wait, and";
      const refused = refuse(next.waiter, { verdict: "refuse", cause, conflicts });
      board.put(refused, aboutConflicts("refuse", "master", lead, conflicts));
    }
  }
}

function grantRequest(board: Board, held: HeldIntent, happening: Happening): void {
  const granted = grant(held);
  board.put({ ...granted, notices: noticesFor(granted, board.live) }, happening);
}

function explainHold(board: Board, waiter: HeldIntent, conflicts: Conflict[]): void {
  const before = waiter.request.conflicts;
  if (isDeepStrictEqual(before, conflicts)) return;
  const sameBlockers = isDeepStrictEqual(blockerIds(before), blockerIds(conflicts));
  const happening = sameBlockers ? undefined : aboutConflicts("hold", "master", "waits, as", conflicts);
  board.put({ ...waiter, request: { ...waiter.request, conflicts } }, happening);
}

function cancelRequest(board: Board, id: string, message: string): void {
  const intent = board.find(id);
  if (intent && isHeld(intent)) board.put(cancel(intent), { event: "cancel", actor: "agent", message });
  // A refusal that was never collected must not answer a later turn.
  else if (intent?.refusal) board.put(cancel(intent));
}

function handOff(board: Board, blocker: Intent, ending: Handoff["ending"]): void {
  const handoff: Handoff = {
    ...colleagueOf(blocker, blocker.plan),
    id: `${blocker.id}@${board.now}`,
    ending,
    changedFiles: blocker.changedFiles,
  };
  for (const waiter of board.live.filter(isHeld)) {
    const waitedForIt = waiter.request.conflicts.some(
      ({ intent, activity }) => intent === blocker.id && activity !== "queued",
    );
    if (waitedForIt) board.put({ ...waiter, handoffs: [...waiter.handoffs, handoff].slice(-MAX_HANDOFFS) });
  }
}

function aboutConflicts(
  event: Happening["event"],
  actor: Happening["actor"],
  lead: string,
  conflicts: Conflict[],
): Happening {
  const reasons = conflicts.map(({ intent, evidence }) => `${shortId(intent)} ${evidence}`).join("; ");
  return { event, actor, message: `${lead} ${reasons}`, detail: { blocked_by: blockerIds(conflicts) } };
}

function blockerIds(conflicts: Conflict[]): string[] {
  return conflicts.map(({ intent }) => intent);
}

function requireHeld(intent: Intent): HeldIntent {
  if (isHeld(intent)) return intent;
  throw new TetherError(
    `${shortId(intent.id)} is ${intent.state}, not held. Run \`tether status\` to see who is waiting.`,
  );
}

function requireLive(intent: Intent): void {
  if (isLive(intent)) return;
  throw new TetherError(
    `${shortId(intent.id)} is already ${intent.state}. Run \`tether status\` to see the live intents.`,
  );
}
