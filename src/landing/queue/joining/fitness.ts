// Whether a branch's work may join the queue.
import { redact } from "../../../core/redaction.ts";
import { shortId } from "../../../core/text.ts";
import { flawOf, type Intent, isLive } from "../../../intents/intent.ts";
import { faultOf } from "../../sync/parents.ts";
import { COMMIT_HOOKS, type Entry } from "../entry.ts";
import { quote } from "../wording.ts";
import { filesToCommit } from "./commit.ts";
import type { Work } from "./work.ts";

export interface Circumstances {
  /** The user has asked for this branch by its name, and so vouches for work that did not end well. */
  isNamed: boolean;
  /** The gates that it would have to pass. */
  gates: string[];
  /** A wrapped command is alive in its worktree. */
  isRunning: boolean;
  /** It is the branch of a subagent of tether's own agent, and so may hold its parent's unfinished work. */
  isSubagents: boolean;
  /** Its last intent was released, or has expired. */
  isDropped: boolean;
  lastEntry: Entry | undefined;
}

/** Why it may not, as a line with the next step. */
export function objectionTo(work: Work, circumstances: Circumstances): string | undefined {
  const { isNamed, gates, isRunning, isSubagents, isDropped } = circumstances;
  const busy = work.intents.find(isAtWork);
  if (busy) return describeBusy(busy);
  if (isRunning && work.intents.length === 0)
    return "a command is still running in its worktree. Land it once that has ended.";

  if (isSubagents && !isNamed)
    return "it is a subagent's, whose parent takes its work. To land it by itself, give its name.";

  // An agent that finished there later has answered for whatever an earlier one left, but no subagent for its parent.
  const hasParentHere = ({ subagent, session }: Intent): boolean =>
    subagent !== null && work.intents.some((other) => other.session === session && !other.subagent);
  const latest = work.intents.findLast((intent) => !hasParentHere(intent));
  const flaw = latest && flawOf(latest);
  if (latest && flaw === "stashed") return `${describeFault(latest)}.`;
  const failure =
    latest && flaw === "failed_gates" ? describeFault(latest) : describeSkippedGate(work, circumstances);
  if (failure && gates.length === 0)
    return `${failure}, and no gate would test it again. Give one with --verify.`;

  const doubt =
    failure ??
    (latest && flaw ? describeFault(latest) : isDropped && "its work was released, or has expired");
  return doubt && !isNamed ? `${doubt}. To land it anyway, give its name.` : undefined;
}

/** Whether it is in the middle of a turn, or waits for its user with work that may be half done. */
export function isAtWork(intent: Intent): boolean {
  return isLive(intent) && faultOf(intent) !== undefined && flawOf(intent) === null;
}

export function describeBusy(intent: Intent): string {
  return `${describeFault(intent)}. Land it once that has finished.`;
}

export function describeFault(intent: Intent): string {
  return `the work of ${intent.agent} ${shortId(intent.id)} ${faultOf(intent)}`;
}

/** The gate that this very work has failed in the queue, if it would not have to pass that now. */
function describeSkippedGate(
  { tip, uncommitted }: Work,
  { lastEntry, gates }: Circumstances,
): string | undefined {
  if (
    lastEntry?.standing.state !== "failed" ||
    lastEntry.tip !== tip ||
    filesToCommit(uncommitted).length > 0
  )
    return undefined;
  const { gate } = lastEntry.standing;
  return gate === COMMIT_HOOKS || gates.map(redact).includes(gate)
    ? undefined
    : `it has failed ${quote(gate)}`;
}
