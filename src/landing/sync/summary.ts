// A sync in a few words, for the log, the list of snapshots and the terminal.
import { listSome, shortId } from "../../core/text.ts";
import type { Parent, Synced } from "./request.ts";

const MOST_PARENTS = 5;

/** What the worktree did, or would: "took in topic and 2 commits of the base branch". */
export function summarise({ taken, landed, dropped, baseCommits }: Synced, dryRun = false): string {
  const [took, is, was] = dryRun ? ["would take", "would be", "would be"] : ["took", "is", "was"];
  const base = `${baseCommits} ${baseCommits === 1 ? "commit" : "commits"} of the base branch`;
  const brought = [...(taken.length > 0 ? [listParents(taken)] : []), ...(baseCommits > 0 ? [base] : [])];
  const parts = [
    brought.length > 0 && `${took} in ${brought.join(" and ")}`,
    landed.length > 0 && `${is} no longer stacked on ${listParents(landed)}, which landed`,
    dropped.length > 0 && `${took} out the dropped work of ${listParents(dropped)}`,
  ];
  return parts.filter(Boolean).join("; ") || `${was} brought up to date`;
}

export function nameParent({ branch, intent, worktree }: Parent): string {
  return branch ?? (intent ? shortId(intent) : (worktree ?? "other work"));
}

function listParents(parents: Parent[]): string {
  return listSome([...new Set(parents.map(nameParent))], MOST_PARENTS);
}
