// The rule for each move, and playing one against a store. That is the same on SQLite and on PostgreSQL.
import { isDeepStrictEqual } from "node:util";
import { ExitCode, TetherError } from "../../core/errors.ts";
import { shortId } from "../../core/text.ts";
import type { Intent } from "../intent.ts";
import { isSameSite, mayOverride, nameOf } from "../origin.ts";
import { findOtherWork } from "../verdicts/other-work.ts";
import {
  currentVerdict,
  decideChange,
  finishedInTheWay,
  noteAlreadyHas,
  rehearse,
  submit,
} from "./admission.ts";
import { warnOfContracts } from "./contracts.ts";
import type { CoordinationStore } from "./coordination-store.ts";
import { applyWorkOutcome, carryOn, end, goIdle, setPause, stopWaiting, withdrawCall } from "./endings.ts";
import { recordGates } from "./gates.ts";
import { type Caller, IntentSet } from "./intent-set.ts";
import { narrowConflicts } from "./known-conflicts.ts";
import { recordLanding } from "./landings.ts";
import { addLateWrites } from "./lapses.ts";
import { addNotices } from "./notices.ts";
import { allow, cancelHold, noteStop, release, replan, requireSituation } from "./overrides.ts";
import { awaitInput, takeOver } from "./resumption.ts";
import type { Move, MoveParams, MoveResult } from "./schemas.ts";
import { serveQueue } from "./serve-queue.ts";
import { recordSync } from "./syncs.ts";
import { forgoSync, noteTakenBack, noteTakenIn } from "./taking-in.ts";
import { recordLateOverlaps, recordWrites } from "./writes.ts";

/** The user's own decisions, which they may take from any of their machines. */
const OVERRIDES: readonly string[] = ["allow", "replan", "cancelHold", "release", "forget"];

type Rules = {
  [M in Move]: (
    intents: IntentSet,
    params: MoveParams<M>,
  ) => MoveResult<M> extends null ? void : MoveResult<M>;
};

const RULES: Rules = {
  standing: (intents, { intent, revision }) => currentVerdict(intents, intent, revision),
  submit: (intents, { facts, ...submission }) => {
    const verdict = submit(intents, submission, facts);
    if (verdict.verdict === "continue") warnOfContracts(intents, submission.claimant.id, []);
    return verdict;
  },
  rehearse,
  finishedInTheWay,
  alreadyHas: (intents, { intent, alreadyHas }) => noteAlreadyHas(intents, intent, alreadyHas),
  tookIn: noteTakenIn,
  tookBack: noteTakenBack,
  forgoSync: (intents, { intent }) => forgoSync(intents, intent),

  change: decideChange,
  report: (intents, { intent, ...report }) => {
    const own = [...recordWrites(intents, intent, report), ...addLateWrites(intents, intent, report.writes)];
    if (own.length > 0) warnOfContracts(intents, intent, own);
    return own.map((write) => report.writes.indexOf(write));
  },
  rivals: (intents, { intent, edits, renamed }) =>
    findOtherWork(intents.get(intent), { edits, discards: [] }, intents.index, renamed),
  collide: (intents, { intent, findings }) => recordLateOverlaps(intents, intent, findings),
  stillConflicts: (intents, params) => {
    narrowConflicts(intents, params);
    serveQueue(intents);
  },
  alert: (intents, { intent, alerts }) => addNotices(intents, intent, alerts),
  synced: recordSync,
  landing: recordLanding,

  withdraw: (intents, { intent, call }) => withdrawCall(intents, intent, call),
  cancel: (intents, { intent }) => stopWaiting(intents, intent),
  idle: goIdle,
  pause: setPause,
  carryOn: (intents, { intent }) => carryOn(intents, intent),
  gatesRan: (intents, { intent, gates }) => recordGates(intents, intent, gates),
  awaitInput: (intents, { intent }) => awaitInput(intents, intent),
  takeOver: (intents, { intent, owner, gone }) => takeOver(intents, intent, owner, gone),
  end: (intents, { intent, ifStill, ...ending }) => {
    const { owner, idleUntil } = intents.find(intent) ?? {};
    if (!ifStill || isDeepStrictEqual(ifStill, { owner, idleUntil })) end(intents, intent, ending);
  },
  fate: (intents, { intent, endedAt, fate }) => {
    if ((intents.find(intent)?.ended?.at ?? null) === endedAt) applyWorkOutcome(intents, intent, fate);
  },

  allow: override(allow),
  replan: override(replan),
  cancelHold: override(cancelHold),
  release: override(release),
  stop: override((intents, intent, { isRunning }: MoveParams<"stop">) =>
    noteStop(intents, intent, isRunning),
  ),
};

/**
 * Plays a move in one transaction, and answers once that is committed. `intents` is how the move left them.
 */
export function playMove<M extends Move>(
  store: Pick<CoordinationStore, "transact">,
  caller: Caller,
  move: M,
  params: MoveParams<M>,
): Promise<{ result: MoveResult<M>; intents: IntentSet }> {
  const subject = "claimant" in params ? params.claimant.id : "intent" in params ? params.intent : undefined;
  return store.transact(subject, (draft, now) => {
    const intents = new IntentSet(draft, now, caller);
    const intent = subject === undefined ? undefined : intents.find(subject);
    if (intent) requireRight(caller, move, intent);
    const result = (RULES[move](intents, params) ?? null) as MoveResult<M>;
    return { result, intents, changed: intents.changed, entries: intents.entries };
  });
}

function override<P extends { intent: string; seen?: string | undefined }>(
  apply: (intents: IntentSet, intent: Intent, params: P) => void,
): (intents: IntentSet, params: P) => Intent {
  return (intents, params) => {
    requireSituation(intents.get(params.intent), params.seen);
    apply(intents, intents.get(params.intent), params);
    return intents.get(params.intent);
  };
}

export function requireRight(caller: Caller, move: Move | "forget", intent: Intent): void {
  if (!intent.origin || isSameSite(caller, intent)) return;
  const isOverride = OVERRIDES.includes(move);
  if (isOverride && mayOverride({ member: caller.origin?.member, isAdmin: caller.isAdmin }, intent)) return;
  const whose = `${shortId(intent.id)} belongs to ${nameOf(intent.origin)}`;
  throw new TetherError(
    isOverride
      ? `${whose}, and only its owner or an admin can decide that. Ask one of them.`
      : `${whose} and runs in another clone, so that can only be done there. Its owner or an admin can \`tether release\` it from anywhere.`,
    ExitCode.refused,
  );
}
