// What a plan or a tool call does to the board. Every one leaves the queue settled.
import { isDeepStrictEqual } from "node:util";
import type { Change, Finding } from "../core/change.ts";
import { type Claim, claimedFiles } from "../core/claim.ts";
import type { Gist } from "../core/gist.ts";
import {
  blank,
  type Claimant,
  claimsOf,
  colleagueOf,
  enqueue,
  type Intent,
  isHeld,
  isLive,
} from "../core/intent.ts";
import type { Plan } from "../core/plan.ts";
import type { Continue, Verdict } from "../core/verdict.ts";
import { raiseAlert } from "./alerts.ts";
import type { Board } from "./board.ts";
import { carryOn } from "./endings.ts";
import { settle } from "./settlement.ts";

export interface Submission {
  claimant: Claimant;
  revision: number;
  plan: Plan;
  /** False asks for a refusal in place of a hold. */
  mayWait: boolean;
}

/** What the registry and git have to say about a plan. */
export interface PlanFacts {
  claims: Claim[];
  gists: Gist[];
  alreadyHas: string[];
}

/** What comparing a tool call with the present board showed. */
export interface ChangeFacts {
  claims: Claim[];
  findings: Finding[];
}

/** The standing answer to a plan, or nothing if it is new or its intent has since ended. */
export function currentVerdict(board: Board, { claimant, revision }: Submission): Verdict | undefined {
  const intent = board.find(claimant.id);
  if (!intent || revision > intent.revision || !(intent.refusal || isLive(intent))) return undefined;
  return intent.request?.change ? continueFor(intent) : verdictOf(intent);
}

export function submit(board: Board, submission: Submission, facts: PlanFacts): Verdict {
  const standing = currentVerdict(board, submission);
  if (standing) return standing;

  const { claimant, revision, plan, mayWait } = submission;
  const known = board.find(claimant.id) ?? blank(claimant, plan, board.now);
  board.put(enqueue({ ...known, ...claimant, revision }, { plan, ...facts }, nextTicket(board), board.now), {
    event: "submit",
    state: "pending",
    actor: "agent",
    message: plan.summary,
    detail: { claimant, plan, claims: facts.claims },
  });
  settle(board, { id: claimant.id, mayWait });
  return verdictOf(board.get(claimant.id));
}

/** A held plan's tree has taken in the work that it was waiting for. */
export function noteAlreadyHas(board: Board, id: string, alreadyHas: string[]): void {
  const intent = board.get(id);
  if (!isHeld(intent) || isDeepStrictEqual(intent.request.alreadyHas, alreadyHas)) return;
  board.put({ ...intent, request: { ...intent.request, alreadyHas } });
  settle(board);
}

export function wasAllowed({ pending }: Intent, change: Change): boolean {
  return pending.some(({ claims: _claims, ...allowed }) => isDeepStrictEqual(allowed, change));
}

/** Asks for one tool call, under a plan that has its continue. */
export function submitChange(
  board: Board,
  submission: Submission,
  change: Change,
  facts: ChangeFacts,
): Verdict {
  const { claimant, mayWait } = submission;
  carryOn(board, claimant.id);
  const intent = board.get(claimant.id);
  board.put(enqueue(intent, { plan: intent.plan, change, ...facts }, nextTicket(board), board.now));
  settle(board, { id: claimant.id, mayWait });
  if (board.get(claimant.id).state === "active") warnOfConflicts(board, claimant.id, facts.findings);
  return verdictOf(board.get(claimant.id));
}

export function continueFor(intent: Intent): Continue {
  const { handoffs, notices, alerts } = intent;
  return { verdict: "continue", files: claimedFiles(claimsOf(intent)), handoffs, notices, alerts };
}

function verdictOf(intent: Intent): Verdict {
  if (intent.refusal) return intent.refusal;
  return isHeld(intent) ? { verdict: "hold", conflicts: intent.request.conflicts } : continueFor(intent);
}

/** An edit to a shared file never waits, but its author hears that it will not merge. */
function warnOfConflicts(board: Board, id: string, findings: Finding[]): void {
  for (const { intent, against, overlaps } of findings) {
    for (const { severity, cause, evidence } of overlaps) {
      if (severity !== "notice" || against === "request") continue;
      raiseAlert(board, id, { ...colleagueOf(board.get(intent)), kind: "conflict", evidence }, cause);
    }
  }
}

function nextTicket(board: Board): number {
  return 1 + board.live.reduce((last, { request }) => Math.max(last, request?.ticket ?? 0), 0);
}
