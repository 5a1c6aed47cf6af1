// What the queue's landing a branch, turning it down or taking it back means for an intent that worked on it.
import { unreadFootprint } from "../edit-footprint.ts";
import { type Intent, isUnmerged } from "../intent.ts";
import { applyWorkOutcome } from "./endings.ts";
import type { IntentSet, LogEvent } from "./intent-set.ts";
import type { MoveParams } from "./schemas.ts";
import { serveQueue } from "./serve-queue.ts";

type Report = MoveParams<"landing">;

export function recordLanding(intents: IntentSet, report: Report): void {
  const { intent: id, event, landing, entry, branch, baseBranch, commit, message } = report;
  const detail = { landing, entry, branch, base_branch: baseBranch, commit };
  const logEvent: LogEvent = { event, actor: "user", message: `${branch}: ${message}`, detail };
  const intent = intents.find(id);
  if (!intent) {
    intents.logWithoutIntent(id, logEvent);
    return;
  }
  intents.put(event === "undo" ? unlanded(intent, branch) : intent, logEvent);
  if (event === "land" && hasLandedWhole(intent, report))
    applyWorkOutcome(intents, id, { state: "merged", why: "its changes are in the base branch" });
  else if (event === "undo") serveQueue(intents);
}

/** Whether all its work was on the branch in time to land. Of any other, only git can tell. */
function hasLandedWhole(intent: Intent, { branch, finishedAt }: Report): boolean {
  const wasInTime = finishedAt !== undefined && intent.ended !== null && intent.ended.at <= finishedAt;
  return wasInTime && intent.unmerged.every((work) => work.branch === branch && !work.stash);
}

/** The intent with its work on this branch unmerged again. That is presumed, file by file, until a review reads it. */
function unlanded(intent: Intent, branch: string): Intent {
  const { worktree, changedFiles: files, request, unmerged } = intent;
  const state = request?.stateIfWithdrawn ?? intent.state;
  const lacksIt = isUnmerged(intent)
    ? unmerged.every((work) => work.branch !== branch)
    : state === "merged" || state === "closed";
  if (!lacksIt || files.length === 0) return intent;
  const footprints = files
    .filter((path) => !intent.footprints.some((each) => each.path === path))
    .map((path) => unreadFootprint({ worktree, path }, [{ action: "change", path, seen: true }]));
  return {
    ...intent,
    ...(request ? { request: { ...request, stateIfWithdrawn: "unmerged" } } : { state: "unmerged" }),
    hasChanges: true,
    footprints: [...intent.footprints, ...footprints],
    unmerged: [...unmerged, { worktree, branch, fork: "", files, marks: [], hasLandedPart: false }],
  };
}
