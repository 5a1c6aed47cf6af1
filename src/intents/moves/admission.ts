// The moves that ask for a verdict, on a plan or on a change. Each one serves the queue before it answers.
import { isDeepStrictEqual } from "node:util";
import type { Change, Finding } from "../change.ts";
import { claimedFiles } from "../claim.ts";
import { type Claimant, claimsOf, colleagueOf, type Intent, isHeld, isLive, isUnmerged } from "../intent.ts";
import { blank, enqueue } from "../intent-states.ts";
import type { Continue, Verdict } from "../verdict.ts";
import { findPlanOverlaps, isHold, type Stake } from "../verdicts/collision.ts";
import { conflictOf, findObstacle } from "../verdicts/obstacle.ts";
import { findRivals, stampOf } from "../verdicts/rivals.ts";
import { alertFrom, raiseAlerts } from "./alerts.ts";
import { Board } from "./board.ts";
import { carryOn } from "./endings.ts";
import type { ChangeFacts, MoveParams, MoveResult, PlanFacts, Submission } from "./schemas.ts";
import { type Asker, settle } from "./settlement.ts";

/** The verdict that a plan already has, or null if it is new or its intent has since ended. */
export function currentVerdict(board: Board, id: string, revision: number): Verdict | null {
  const intent = board.find(id);
  if (!intent || revision > intent.revision || !(intent.refusal || isLive(intent))) return null;
  return intent.request?.change ? continueFor(intent) : verdictOf(intent);
}

export function submit(board: Board, submission: Submission, facts: PlanFacts): Verdict {
  const { claimant, revision, plan, mayWait } = submission;
  const standing = currentVerdict(board, claimant.id, revision);
  if (standing) return standing;

  const known = board.find(claimant.id) ?? blank(claimant, plan, board.now);
  const origin = board.player?.origin ?? null;
  board.put(
    enqueue({ ...known, ...claimant, origin, revision }, { plan, ...facts }, nextTicket(board), board.now),
    {
      event: "submit",
      state: "pending",
      actor: "agent",
      message: plan.summary,
      detail: { claimant, plan, claims: facts.claims },
    },
  );
  settle(board, { id: claimant.id, mayWait });
  return verdictOf(board.get(claimant.id));
}

/** A dry run: submits the plan to a copy of the intents that is thrown away. */
export function rehearse(
  real: Board,
  { plan, facts, ...place }: MoveParams<"rehearse">,
): MoveResult<"rehearse"> {
  const board = new Board(real.counted, real.now);
  const nobody = { id: "", session: "", agent: "", owner: { pid: 1, started: "" }, baseBranch: null };
  const claimant: Claimant = { ...nobody, ...place };
  const asking = enqueue(blank(claimant, plan, board.now), { plan, ...facts }, 0, board.now);
  const passed = board.counted
    .flatMap((other) => findObstacle(asking, other, "unmerged") ?? [])
    .map(conflictOf);
  return { passed, verdict: submit(board, { claimant, revision: 1, plan, mayWait: true }, facts) };
}

/** The unmerged intents that a plan would conflict with. */
export function finishedInTheWay(board: Board, wish: Stake): Intent[] {
  return board.counted.filter(
    (other) =>
      isUnmerged(other) &&
      findPlanOverlaps(wish, { claims: claimsOf(other), gists: other.gists }).some(isHold),
  );
}

/** Records that a held plan's tree has taken in the work that it was waiting for. */
export function noteAlreadyHas(board: Board, id: string, alreadyHas: string[]): void {
  const intent = board.get(id);
  if (!isHeld(intent) || isDeepStrictEqual(intent.request.alreadyHas, alreadyHas)) return;
  board.put({ ...intent, request: { ...intent.request, alreadyHas } });
  settle(board);
}

/** Asks for one tool call, under a plan that has its continue. */
export function decideChange(board: Board, asked: MoveParams<"change">): MoveResult<"change"> {
  const { intent: id, revision, mayWait, change, renamed, facts } = asked;
  const onPlan = currentVerdict(board, id, revision);
  if (onPlan?.verdict !== "continue") return onPlan;
  const author = board.get(id);
  if (wasAllowed(author, change)) return continueFor(author);

  const rivals = findRivals(author, change, board.counted, renamed);
  const claims = change.edits.flatMap((edit) => edit.claims ?? []);
  if (rivals.length === 0) return submitChange(board, { id, mayWait }, change, { claims, findings: [] });
  const stamp = stampOf(rivals);
  return facts?.stamp === stamp ? submitChange(board, { id, mayWait }, change, facts) : { rivals, stamp };
}

function wasAllowed({ pending }: Intent, change: Change): boolean {
  return pending.some(({ claims: _claims, ...allowed }) => isDeepStrictEqual(allowed, change));
}

function submitChange(
  board: Board,
  asker: Asker,
  change: Change,
  { claims, findings }: ChangeFacts,
): Verdict {
  const { id } = asker;
  carryOn(board, id);
  const intent = board.get(id);
  board.put(enqueue(intent, { plan: intent.plan, change, claims, findings }, nextTicket(board), board.now));
  settle(board, asker);
  if (board.get(id).state === "active") warnOfConflicts(board, id, findings);
  return verdictOf(board.get(id));
}

function continueFor(intent: Intent): Continue {
  const { handoffs, notices, alerts } = intent;
  return { verdict: "continue", files: claimedFiles(claimsOf(intent)), handoffs, notices, alerts };
}

function verdictOf(intent: Intent): Verdict {
  if (intent.refusal) return intent.refusal;
  return isHeld(intent) ? { verdict: "hold", conflicts: intent.request.conflicts } : continueFor(intent);
}

/** Tells an author that its edit to a shared file will not merge. Such an edit never waits. */
function warnOfConflicts(board: Board, id: string, findings: Finding[]): void {
  for (const { intent, against, overlaps } of findings) {
    for (const { severity, cause, evidence } of overlaps) {
      if (severity !== "notice" || against === "request") continue;
      raiseAlerts(board, id, [alertFrom(colleagueOf(board.get(intent)), "conflict", evidence, cause)]);
    }
  }
}

function nextTicket(board: Board): number {
  return 1 + board.live.reduce((last, { request }) => Math.max(last, request?.ticket ?? 0), 0);
}
