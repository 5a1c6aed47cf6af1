import { unique } from "../core/text.ts";
import { claimTarget } from "./claim.ts";
import { asOther, claimsOf, flawOf, type Intent, isHeld, pauseOf } from "./intent.ts";
import { type KnownConflictView, viewKnownConflicts } from "./known-conflicts.ts";
import { nameOf } from "./origin.ts";
import type { Pause } from "./pause.ts";
import type { BaseCollision, Conflict, Flaw } from "./verdict.ts";
import { baseInTheWay } from "./verdicts/taking-in.ts";

/** An intent in `--json` output and on the dashboard. These names are public: add to them, and never change one. */
export interface IntentView {
  id: string;
  state: Intent["state"];
  summary: string;
  steps: string[];
  session: string;
  agent: string;
  /** Null unless it is on a team master. */
  developer: string | null;
  worktree: string;
  branch: string | null;
  blocked_by: string[];
  conflicts: Conflict[];
  /** The commits of the base branch that hold it, if any do. */
  blocked_by_base: BaseCollision | null;
  conflicts_with: KnownConflictView[];
  claims: string[];
  changed_files: string[];
  idle: boolean;
  paused: Pause | null;
  flaw: Flaw | null;
  gates: Intent["gates"];
  pid: number;
  created_at: string;
  held_since: string | null;
}

export function viewOf(intent: Intent): IntentView {
  const { id, state, session, agent, request } = intent;
  const { worktree, branch } = state === "unmerged" ? asOther(intent) : intent;
  const { summary, steps } = request?.plan ?? intent.plan;
  const conflicts = request?.conflicts ?? [];
  return {
    id,
    state,
    summary,
    steps,
    session,
    agent,
    developer: intent.origin && nameOf(intent.origin),
    worktree,
    branch,
    blocked_by: conflicts.map((conflict) => conflict.intent),
    conflicts,
    blocked_by_base: (isHeld(intent) && baseInTheWay(intent)) || null,
    conflicts_with: viewKnownConflicts(intent.knownConflicts),
    claims: unique(
      claimsOf(intent)
        .filter(({ action }) => action !== "use")
        .map(claimTarget),
    ),
    changed_files: intent.changedFiles,
    idle: intent.idleUntil !== null,
    paused: pauseOf(intent),
    flaw: flawOf(intent),
    gates: intent.gates,
    pid: intent.owner.pid,
    created_at: new Date(intent.createdAt).toISOString(),
    held_since: request ? new Date(request.since).toISOString() : null,
  };
}
