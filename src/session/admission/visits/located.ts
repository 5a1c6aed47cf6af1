// Another clone's master gives paths from its own root. The agent is told where they are, or it would take them for
// files of the folder that it was started in.
import { join } from "node:path";
import type { Continue, Refusal } from "../../../intents/verdict.ts";

export function locatedVerdict(verdict: Continue | Refusal, worktree: string): Continue | Refusal {
  const handoffs = (verdict.handoffs ?? []).map((handoff) => ({
    ...handoff,
    changedFiles: locatedFiles(handoff.changedFiles, worktree),
  }));
  if (verdict.verdict === "refuse")
    return { ...verdict, handoffs, conflicts: locatedEvidence(verdict.conflicts, worktree) };
  const notices = locatedEvidence(verdict.notices, worktree);
  return { ...verdict, handoffs, notices, alerts: locatedEvidence(verdict.alerts, worktree) };
}

export function locatedEvidence<T extends { evidence: string }>(items: T[], worktree: string): T[] {
  return items.map((item) => ({ ...item, evidence: `${item.evidence} (in ${worktree})` }));
}

export function locatedFiles(files: string[], worktree: string): string[] {
  return files.map((file) => join(worktree, file));
}
