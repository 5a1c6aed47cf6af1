// What can be asked about an intent. It loads none of the schemas, as an agent's start would wait for them.
import { shortId } from "../core/text.ts";
import type { Claim } from "./claim.ts";
import type { Claimant, HeldIntent, Intent, IntentRequest } from "./intent-schema.ts";
import { nameOf } from "./origin.ts";
import type { Pause } from "./pause.ts";
import type { Plan } from "./plan.ts";
import type { Flaw, Handoff, OtherIntent } from "./verdict.ts";

export type { ProcessIdentity } from "./process-identity.ts";
export type { Claimant, HeldIntent, Intent, IntentRequest };

/** The `idleUntil` of an intent whose session waits for its user, however long that takes. */
export const UNTIL_INPUT = Number.MAX_SAFE_INTEGER;

/** What a message to a user calls it: "4c0dec90 on login". */
export function labelOf({ id, branch }: Pick<Intent, "id" | "branch">): string {
  return `${shortId(id)}${branch ? ` on ${branch}` : ""}`;
}

export function isHeld(intent: Intent): intent is HeldIntent {
  return intent.request !== null;
}

export function isLive(intent: Intent): boolean {
  return intent.state === "active" || intent.state === "held";
}

/** Whether a request can conflict with it: it is live, or finished and not landed. */
export function isCounted(intent: Intent): boolean {
  return isLive(intent) || intent.state === "unmerged";
}

export function awaitsInput(intent: Intent): boolean {
  return intent.idleUntil === UNTIL_INPUT;
}

export function pauseOf(intent: Intent): Pause | null {
  return awaitsInput(intent) ? "question" : intent.pause;
}

/** Whether it holds claims: it is active, or held on an amendment while it keeps what it has. */
export function isGranted(intent: Intent): boolean {
  return intent.state === "active" || intent.request?.stateIfWithdrawn === "active";
}

/** Whether a refusal of its request ends its command: no agent is running yet that could plan again. */
export function endsIfRefused(intent: Intent): boolean {
  return intent.startsOnPlan === true && intent.request?.stateIfWithdrawn === "abandoned";
}

/** Whether it has finished work that has not landed. That stays so while it waits to carry on. */
export function isUnmerged(intent: Intent): boolean {
  return intent.state === "unmerged" || intent.request?.stateIfWithdrawn === "unmerged";
}

/** What keeps its finished or idle work from being built on, if anything does. */
export function flawOf(intent: Intent): Flaw | null {
  if (!isUnmerged(intent))
    return intent.idleUntil !== null && intent.gates === "failed" ? "failed_gates" : null;
  const ending = intent.ended?.ending ?? "finished";
  return flawOfEnding({ ending, gates: intent.gates }) ?? (isStashed(intent) ? "stashed" : null);
}

export function flawOfEnding({ ending, gates }: Pick<Handoff, "ending" | "gates">): Flaw | null {
  if (ending !== "finished") return ending === "unanswered" ? "unanswered" : "interrupted";
  return gates === "failed" ? "failed_gates" : null;
}

export function isStashed({ unmerged }: Intent): boolean {
  return unmerged.some(({ stash }) => stash);
}

export function claimsOf({ claims, footprints, pending }: Intent): Claim[] {
  return [...claims, ...[...footprints, ...pending].flatMap((work) => work.claims)];
}

/** The intent as others are told of it. Finished work is shown where it was left, not where its agent ran. */
export function asOther(intent: Intent, { summary }: Plan = intent.plan): OtherIntent {
  const { worktree, branch } = intent.unmerged[0] ?? intent;
  const developer = intent.origin && nameOf(intent.origin);
  return {
    intent: intent.id,
    agent: intent.agent,
    summary,
    worktree,
    branch,
    ...(developer && { developer }),
  };
}

export function handoffOf(intent: Intent): Handoff {
  const { at = 0, ending = "finished" } = intent.ended ?? {};
  const { id, changedFiles, gates } = intent;
  const work = { ending, changedFiles, gates };
  return { ...asOther(intent), id: `${id}@${at}`, ...work, waitedFor: false, removed: [] };
}
