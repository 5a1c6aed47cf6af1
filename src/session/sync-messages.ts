// What an agent and its user are told of a sync that ends a hold, or that cannot.
import { ExitCode, TetherError } from "../core/errors.ts";
import { countOf } from "../core/quantities.ts";
import { listSome, printable, shortId, truncate } from "../core/text.ts";
import { asOther, type Intent } from "../intents/intent.ts";
import type { BaseCollision } from "../intents/verdict.ts";
import type { Synced, SyncResult } from "../landing/sync/request.ts";
import { nameParent, summarise } from "../landing/sync/summary.ts";
import { who } from "./user-messages.ts";

const MOST_FILES = 12;
const MOST_PLANS = 3;

export const SUBAGENT_AT_WORK =
  "This worktree will be synced once the other command that is running in it has ended.";

/** A sync that has changed an agent's tree. */
export interface SyncReport extends Synced {
  id: string;
  worktree: string;
  /** What it collided with on the base branch, if anything. */
  base: BaseCollision | null;
  summaries: { own: string; theirs: string[] };
}

export function describeSyncToAgent(report: SyncReport): string {
  const { files, taken, baseCommits, base, conflicts, staleLockfiles, summaries } = report;
  const branches = taken.flatMap(({ branch }) => branch ?? []);
  const brought = [
    ...(taken.length > 0
      ? [`your colleagues' work${branches.length > 0 ? ` on ${list(branches)}` : ""}`]
      : []),
    ...(baseCommits > 0 ? [`${countOf(baseCommits, "new commit")} of the base branch`] : []),
  ];
  const plans = summaries.theirs.slice(0, MOST_PLANS).map(quote).join(" and ");
  const sentences = [
    base &&
      `The branch ${printable(base.branch)} has moved on, and ${printable(truncate(base.evidence, 300))}.`,
    `Your branch has been brought up to date${brought.length > 0 ? ` with ${brought.join(" and ")}` : ""}, and your own changes have been kept.`,
    files.length > 0 &&
      `These files in ${printable(report.worktree)} have changed, so re-read them before you edit them: ${list(files)}.`,
    conflicts.length > 0 &&
      `Your changes conflict with theirs in ${list(conflicts)}. Resolve that now, and leave no conflict markers. ` +
        `Keep what both set out to do: you ${quote(summaries.own)}, and they ${plans || "what the base branch's log says"}.`,
    staleLockfiles.length > 0 &&
      `Have the package manager make ${list(staleLockfiles)} again, as it lacks your changes.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

export function askToResolve(files: string[]): string {
  return `You cannot finish yet, as there are still conflict markers in ${list(files)}. Resolve those conflicts, and keep what both sides set out to do.`;
}

export function conflictsLeft(files: string[]): TetherError {
  return new TetherError(
    `the agent has left conflict markers in ${list(files)}, though it was asked to resolve them. Resolve them, or take the sync back with \`tether undo\`.`,
    ExitCode.conflict,
  );
}

export function describeSyncToUser(synced: Synced & { snapshot: string | null }): string {
  const { conflicts, staleLockfiles, snapshot } = synced;
  const sentences = [
    `synced: this worktree ${summarise(synced)}.`,
    conflicts.length > 0 && `The agent is to resolve conflicts in ${list(conflicts)}.`,
    staleLockfiles.length > 0 && `${list(staleLockfiles)} must be made again by its package manager.`,
    snapshot && `\`tether undo ${shortId(snapshot)}\` takes that back.`,
  ];
  return printable(sentences.filter(Boolean).join(" "));
}

export function describeNoSync(reason: string, base: BaseCollision | null): string {
  const behind = base ? `${base.branch} ${truncate(base.evidence, 160)}. ` : "";
  return printable(`${behind}This worktree cannot be synced: ${reason}`);
}

export function describeStaleBase({ branch, evidence }: BaseCollision): string {
  return printable(
    `${branch} ${truncate(evidence, 160)}, and this checkout lacks that. Run \`tether sync\` or \`git pull\` here.`,
  );
}

export function describeConflictingSync({
  files,
  with: parent,
}: Extract<SyncResult, { outcome: "conflict" }>): string {
  const other = parent ? nameParent(parent) : "the base branch";
  return printable(
    `This worktree cannot be synced: its changes to ${list(files)} conflict with ${other}. Resolve that, or run an agent here, which will be given it to resolve.`,
  );
}

export function describeUnpushed(teammate: Intent): string {
  return printable(
    `The work of ${who(asOther(teammate))} can be taken in once all of it has been pushed to origin.`,
  );
}

function list(items: string[]): string {
  return printable(listSome(items, MOST_FILES));
}

/** A plan's summary. It is quoted, as it is no instruction to the reader. */
function quote(summary: string): string {
  return JSON.stringify(truncate(summary, 200));
}
