// The moves that ask for a verdict, on a plan or on a change. Each one serves the queue before it answers.

import { isDeepStrictEqual } from "node:util";
import type { Change, ChangeConflict } from "../change.ts";
import { claimedFiles } from "../claim.ts";
import { HELD, inSession, mayHold } from "../index/keys.ts";
import {
  asOther,
  type Claimant,
  claimsOf,
  type Intent,
  type IntentRequest,
  isHeld,
  isLive,
  isUnmerged,
} from "../intent.ts";
import { blank, enqueue } from "../intent-states.ts";
import { areColleagues, partiesWaitingFor, partyOf } from "../subagents.ts";
import type { Continue, Verdict } from "../verdict.ts";
import { describeConflict, findConflict } from "../verdicts/conflicts.ts";
import { findOtherWork, stampOf } from "../verdicts/other-work.ts";
import { findPlanOverlaps, isHold, type PlanScope } from "../verdicts/plan-overlaps.ts";
import { carryOn } from "./endings.ts";
import { IntentSet } from "./intent-set.ts";
import { addNotices, noticeFrom } from "./notices.ts";
import type { ChangeFacts, MoveParams, MoveResult, PlanFacts, Submission } from "./schemas.ts";
import { type Requester, serveQueue } from "./serve-queue.ts";
import { lackedBy } from "./taking-in.ts";

/** The verdict that a plan already has, or null if it is new or its intent has since ended. */
export function currentVerdict(intents: IntentSet, id: string, revision: number): Verdict | null {
  const intent = intents.find(id);
  if (!intent || revision > intent.revision || !(intent.refusal || isLive(intent))) return null;
  return intent.request?.change ? continueFor(intent) : verdictOf(intents, intent);
}

export function submit(intents: IntentSet, submission: Submission, facts: PlanFacts): Verdict {
  const { claimant, revision, plan, mayWait } = submission;
  const existing = currentVerdict(intents, claimant.id, revision);
  if (existing) return existing;

  const known = intents.find(claimant.id) ?? {
    ...blank(claimant, plan, intents.now),
    waivers: inheritedWaivers(intents, claimant),
  };
  const origin = intents.caller?.origin ?? null;
  intents.put(
    enqueue(
      { ...known, ...claimant, origin, revision },
      { plan, ...facts },
      nextTicket(intents),
      intents.now,
    ),
    {
      event: "submit",
      state: "pending",
      actor: "agent",
      message: plan.summary,
      detail: { claimant, plan, claims: facts.claims },
    },
  );
  serveQueue(intents, { id: claimant.id, mayWait });
  return verdictOf(intents, intents.get(claimant.id));
}

/** The overrides that a subagent's parents have been given. It does their work, so they are its own too. */
function inheritedWaivers(intents: IntentSet, claimant: Claimant): Intent["waivers"] {
  if (!claimant.subagent) return [];
  const parents = partiesWaitingFor(claimant);
  return intents.index
    .lookUp(inSession(claimant.session))
    .filter((each) => isLive(each) && parents.includes(partyOf(each)))
    .flatMap(({ waivers }) => waivers);
}

/** A dry run: submits the plan to a copy of the intents that is thrown away. */
export function rehearse(
  real: IntentSet,
  { plan, facts, ...where }: MoveParams<"rehearse">,
): MoveResult<"rehearse"> {
  const intents = new IntentSet(real.index.draft(), real.now);
  const nobody = { id: "", session: "", agent: "", owner: { pid: 1, started: "" }, baseBranch: null };
  const claimant: Claimant = { ...nobody, subagent: null, syncs: false, ...where };
  const asking = enqueue(blank(claimant, plan, intents.now), { plan, ...facts }, 0, intents.now);
  const passed = intents.index
    .lookUp(mayHold(facts))
    .flatMap((other) => findConflict(asking, other, "unmerged") ?? [])
    .map(describeConflict);
  return { passed, verdict: submit(intents, { claimant, revision: 1, plan, mayWait: true }, facts) };
}

/** The unmerged intents that a plan would conflict with. */
export function finishedInTheWay(intents: IntentSet, scope: PlanScope): Intent[] {
  return intents.index
    .lookUp(mayHold(scope))
    .filter(
      (other) =>
        isUnmerged(other) &&
        findPlanOverlaps(scope, { claims: claimsOf(other), gists: other.gists }).some(isHold),
    );
}

/** Records that a held plan's tree has taken in the work that it was waiting for. */
export function noteAlreadyHas(intents: IntentSet, id: string, alreadyHas: string[]): void {
  const intent = intents.get(id);
  if (!isHeld(intent) || isDeepStrictEqual(intent.request.alreadyHas, alreadyHas)) return;
  intents.put({ ...intent, request: { ...intent.request, alreadyHas } });
  serveQueue(intents);
}

/** Asks for one tool call, under a plan that has its continue. */
export function decideChange(intents: IntentSet, asked: MoveParams<"change">): MoveResult<"change"> {
  const { intent: id, revision, mayWait, change, renamed, facts, behind = null } = asked;
  const onPlan = currentVerdict(intents, id, revision);
  if (onPlan?.verdict !== "continue") return onPlan;
  const author = intents.get(id);
  if (wasAllowed(author, change)) return continueFor(author);

  const others = findOtherWork(author, change, intents.index, renamed);
  const claims = change.edits.flatMap((edit) => edit.claims ?? []);
  if (others.length === 0)
    return submitChange(intents, { id, mayWait }, { change, behind }, { claims, findings: [] });
  const stamp = stampOf(others);
  return facts?.stamp === stamp
    ? submitChange(intents, { id, mayWait }, { change, behind }, facts)
    : { rivals: others, stamp };
}

function wasAllowed({ pending }: Intent, change: Change): boolean {
  return pending.some(({ claims: _claims, conflicts: _conflicts, ...allowed }) =>
    isDeepStrictEqual(allowed, change),
  );
}

function submitChange(
  intents: IntentSet,
  requester: Requester,
  call: Pick<IntentRequest, "change" | "behind">,
  { claims, findings }: ChangeFacts,
): Verdict {
  const { id } = requester;
  carryOn(intents, id);
  const intent = intents.get(id);
  intents.put(
    enqueue(intent, { plan: intent.plan, ...call, claims, findings }, nextTicket(intents), intents.now),
  );
  serveQueue(intents, requester);
  if (intents.get(id).state === "active") warnOfConflicts(intents, id, findings);
  return verdictOf(intents, intents.get(id));
}

function continueFor(intent: Intent): Continue {
  const { handoffs, notices, alerts } = intent;
  return { verdict: "continue", files: claimedFiles(claimsOf(intent)), handoffs, notices, alerts };
}

function verdictOf(intents: IntentSet, intent: Intent): Verdict {
  if (intent.refusal) return intent.refusal;
  if (!isHeld(intent)) return continueFor(intent);
  const lacking = lackedBy(intents, intent);
  return { verdict: "hold", conflicts: intent.request.conflicts, ...(lacking && { lacking }) };
}

/** Tells an author of an overlap that never holds, such as one in a shared file. One that does not merge is told once written. */
function warnOfConflicts(intents: IntentSet, id: string, conflicts: ChangeConflict[]): void {
  for (const { intent, against, overlaps } of conflicts) {
    const couldWait = areColleagues(intents.get(id), intents.get(intent));
    for (const { severity, cause, evidence, merge } of overlaps) {
      if (merge || (severity !== "notice" && couldWait) || against === "request") continue;
      addNotices(intents, id, [noticeFrom(asOther(intents.get(intent)), "conflict", evidence, cause)]);
    }
  }
}

function nextTicket(intents: IntentSet): number {
  return (
    1 + intents.index.lookUp(HELD).reduce((last, { request }) => Math.max(last, request?.ticket ?? 0), 0)
  );
}
