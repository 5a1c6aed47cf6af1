// The rule for each move, and playing one against a store. That is the same on SQLite and on PostgreSQL.
import { isDeepStrictEqual } from "node:util";
import { ExitCode, TetherError } from "../../core/errors.ts";
import { shortId } from "../../core/text.ts";
import type { Intent } from "../intent.ts";
import { isSameSite, mayOverride, nameOf } from "../origin.ts";
import { findRivals } from "../verdicts/rivals.ts";
import {
  currentVerdict,
  decideChange,
  finishedInTheWay,
  noteAlreadyHas,
  rehearse,
  submit,
} from "./admission.ts";
import { raiseAlerts } from "./alerts.ts";
import { Board, type Player } from "./board.ts";
import { warnOfContracts } from "./contracts.ts";
import type { CoordinationStore } from "./coordination-store.ts";
import { carryOn, end, goIdle, meetFate, stopWaiting, withdrawCall } from "./endings.ts";
import { recordGates } from "./gates.ts";
import { addLateWrites } from "./lapses.ts";
import { allow, cancelHold, noteStop, release, replan } from "./overrides.ts";
import { awaitInput, takeOver } from "./resumption.ts";
import type { Move, MoveParams, MoveResult } from "./schemas.ts";
import { recordWrites, reportCollisions } from "./writes.ts";

/** The user's own decisions, which they may take from any of their machines. */
const OVERRIDES: readonly Move[] = ["allow", "replan", "cancelHold", "release"];

type Rules = {
  [M in Move]: (board: Board, params: MoveParams<M>) => MoveResult<M> extends null ? void : MoveResult<M>;
};

const RULES: Rules = {
  standing: (board, { intent, revision }) => currentVerdict(board, intent, revision),
  submit: (board, { facts, ...submission }) => {
    const verdict = submit(board, submission, facts);
    if (verdict.verdict === "continue") warnOfContracts(board, submission.claimant.id, []);
    return verdict;
  },
  rehearse,
  finishedInTheWay,
  alreadyHas: (board, { intent, alreadyHas }) => noteAlreadyHas(board, intent, alreadyHas),

  change: decideChange,
  report: (board, { intent, ...report }) => {
    const own = [...recordWrites(board, intent, report), ...addLateWrites(board, intent, report.writes)];
    if (own.length > 0) warnOfContracts(board, intent, own);
    return own.map((write) => report.writes.indexOf(write));
  },
  rivals: (board, { intent, edits, renamed }) =>
    findRivals(board.get(intent), { edits, discards: [] }, board.counted, renamed),
  collide: (board, { intent, findings }) => reportCollisions(board, intent, findings),
  alert: (board, { intent, alerts }) => raiseAlerts(board, intent, alerts),

  withdraw: (board, { intent, call }) => withdrawCall(board, intent, call),
  cancel: (board, { intent }) => stopWaiting(board, intent),
  idle: (board, { intent, releaseAfterMs }) => goIdle(board, intent, releaseAfterMs),
  carryOn: (board, { intent }) => carryOn(board, intent),
  gatesRan: (board, { intent, gates }) => recordGates(board, intent, gates),
  awaitInput: (board, { intent }) => awaitInput(board, intent),
  takeOver: (board, { intent, owner, gone }) => takeOver(board, intent, owner, gone),
  end: (board, { intent, ifStill, ...ending }) => {
    const { owner, idleUntil } = board.find(intent) ?? {};
    if (!ifStill || isDeepStrictEqual(ifStill, { owner, idleUntil })) end(board, intent, ending);
  },
  fate: (board, { intent, endedAt, fate }) => {
    if ((board.find(intent)?.ended?.at ?? null) === endedAt) meetFate(board, intent, fate);
  },

  allow: override(allow),
  replan: override(replan),
  cancelHold: override(cancelHold),
  release: override(release),
  stop: override((board, intent, { isRunning }: MoveParams<"stop">) => noteStop(board, intent, isRunning)),
};

/**
 * Plays a move in one transaction, and answers once that is committed. `intents` is how the move left them.
 */
export function playMove<M extends Move>(
  store: Pick<CoordinationStore, "transact">,
  player: Player,
  move: M,
  params: MoveParams<M>,
): Promise<{ result: MoveResult<M>; board: Board }> {
  const subject = "claimant" in params ? params.claimant.id : "intent" in params ? params.intent : undefined;
  return store.transact(subject, (intents, now) => {
    const board = new Board(intents, now, player);
    const intent = subject === undefined ? undefined : board.find(subject);
    if (intent) requireRight(player, move, intent);
    const result = (RULES[move](board, params) ?? null) as MoveResult<M>;
    return { result, board, changed: board.changed, entries: board.entries };
  });
}

function override<P extends { intent: string }>(
  apply: (board: Board, intent: Intent, params: P) => void,
): (board: Board, params: P) => Intent {
  return (board, params) => {
    apply(board, board.get(params.intent), params);
    return board.get(params.intent);
  };
}

function requireRight(player: Player, move: Move, intent: Intent): void {
  if (!intent.origin || isSameSite(player, intent)) return;
  const isOverride = OVERRIDES.includes(move);
  if (isOverride && mayOverride({ member: player.origin?.member, isAdmin: player.isAdmin }, intent)) return;
  const whose = `${shortId(intent.id)} belongs to ${nameOf(intent.origin)}`;
  throw new TetherError(
    isOverride
      ? `${whose}, and only its owner or an admin can decide that. Ask one of them.`
      : `${whose} and runs in another clone, so that can only be done there. Its owner or an admin can \`tether release\` it from anywhere.`,
    ExitCode.refused,
  );
}
