import { listSome, shortId } from "../../core/text.ts";
import type { Parent } from "../../landing/sync/request.ts";
import { nameParent, summarise } from "../../landing/sync/summary.ts";
import type { RecordedSync } from "../../landing/sync/with-master.ts";
import { isWrapped } from "../../system/nesting.ts";
import type { Checkout } from "../named-work.ts";

const MOST_FILES = 10;

type ParentView = Pick<Parent, "intent" | "branch" | "worktree">;

/** One worktree's sync in `--json` output. These names are public: add to them, and never change one. */
export interface SyncView extends Checkout {
  outcome: RecordedSync["outcome"];
  dry_run: boolean;
  files: string[];
  base_commits: number;
  taken: ParentView[];
  landed: ParentView[];
  dropped: ParentView[];
  stale_lockfiles: string[];
  undo: string | null;
  conflicts: string[];
  conflicts_with: ParentView | null;
  reason: string | null;
}

export function syncViewOf({ worktree, branch }: Checkout, result: RecordedSync, dryRun: boolean): SyncView {
  const synced = result.outcome === "synced" ? result : undefined;
  const conflict = result.outcome === "conflict" ? result : undefined;
  return {
    worktree,
    branch,
    outcome: result.outcome,
    dry_run: dryRun,
    files: synced?.files ?? [],
    base_commits: synced?.baseCommits ?? 0,
    taken: synced?.taken.map(parentViewOf) ?? [],
    landed: synced?.landed.map(parentViewOf) ?? [],
    dropped: synced?.dropped.map(parentViewOf) ?? [],
    stale_lockfiles: synced?.staleLockfiles ?? [],
    undo: synced?.snapshot ?? null,
    conflicts: conflict?.files ?? [],
    conflicts_with: conflict?.with ? parentViewOf(conflict.with) : null,
    reason: result.outcome === "blocked" ? result.reason : null,
  };
}

export function describeSync(
  { worktree, branch }: Checkout,
  result: RecordedSync,
  dryRun: boolean,
): string[] {
  const name = branch ?? worktree;
  if (result.outcome === "up to date") return [`${name} is up to date.`];
  if (result.outcome === "blocked")
    return [`${name} ${dryRun ? "would not be" : "was not"} synced: ${result.reason}`];
  if (result.outcome === "conflict") {
    const other = result.with ? `the work of ${nameParent(result.with)}` : "the base branch";
    return [
      `${name} cannot be synced: there is a conflict with ${other} in ${listSome(result.files, MOST_FILES)}.`,
      "  Nothing was changed there. Make the two sides agree, or merge them with git, and sync again.",
    ];
  }
  const { files, staleLockfiles, snapshot } = result;
  const details = [
    files.length > 0 && `${dryRun ? "Would change" : "Changed"} ${listSome(files, MOST_FILES)}.`,
    staleLockfiles.length > 0 &&
      `${listSome(staleLockfiles, MOST_FILES)} ${dryRun ? "would have" : "has"} to be made again by its package manager.`,
    snapshot && !isWrapped() && `\`tether undo ${shortId(snapshot)}\` takes this back.`,
  ];
  return [`${name} ${summarise(result, dryRun)}.`, ...details.flatMap((line) => (line ? `  ${line}` : []))];
}

function parentViewOf({ intent, branch, worktree }: Parent): ParentView {
  return { intent, branch, worktree };
}
