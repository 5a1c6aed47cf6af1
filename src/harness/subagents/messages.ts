// What a parent is told of its subagents, and a subagent of its parent's work.
import { cutMiddle, listSome, oneLine, printable } from "../../core/text.ts";
import type { Synced } from "../../landing/sync/request.ts";
import { isUnderWay, type SessionRecord } from "../../store/record.ts";
import type { Subagent } from "../../store/subagent-store.ts";

const MOST_FILES = 12;

export const NONE_LEFT = "You have no subagent to wait for.";

export function describeStart({ name, branch }: Subagent): string {
  return `${name} has started, in ${branch ? "a worktree of its own, with your files as they are now" : "your folder"}.`;
}

/** How it stands, with its result, question or failure cut to `length`. */
export function describeState(
  { name, standing }: Subagent,
  session: SessionRecord,
  length: number,
  isOverOwnBudget: boolean,
): string {
  const text = cutMiddle(session.result ?? "", length);
  if (standing === "dropped") return `${name} was dropped.`;
  if (isUnderWay(session)) return `${name} is still at work.`;
  if (session.state === "COMPLETED") return `${name} has finished${text ? `: ${text}` : "."}`;
  if (session.state === "WAITING_INPUT")
    return `${name} asks: ${text}\nAnswer with \`agent send ${name} TEXT\`.`;
  const failed = `${name} has failed: ${text.replace(/\.?$/, ".")}`;
  if (isOverOwnBudget) return `${failed} Go on without it, with \`agent drop ${name}\`.`;
  // The parent reads this only once the user has raised the budget that they share.
  const shared = session.failure === "tokens" ? " It shares your budget, so it can go on if you can." : "";
  return `${failed}${shared} ${sendOrDrop(name)}`;
}

export function describeHolder({ name }: Subagent, remark: string | undefined): string {
  const why = remark ? ` (${oneLine(remark, 300)})` : "";
  return `Another subagent cannot go on because of the work of ${name}${why}. ${sendOrDrop(name)}`;
}

export function describeLastingHold({ name }: Subagent, remark: string): string {
  return `${name} is held, perhaps until the user steps in: ${oneLine(remark, 400)} Wait again, or use \`agent drop ${name}\`.`;
}

export function describeLanded({ files, staleLockfiles }: Synced): string {
  const sentences = [
    files.length > 0 && `Its changes are now in your files: ${list(files)}.`,
    staleLockfiles.length > 0 &&
      `Have the package manager make ${list(staleLockfiles)} again, as it lacks that subagent's changes.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

/** `what` is a clause such as "it has uncommitted changes: .env". */
export function describeLeftBehind(what: string): string {
  return printable(`Some files stayed in its worktree, and are not in yours, as ${what}.`);
}

/** For the user. */
export function describeUntaken({ name }: Subagent, worktree: string): string {
  return printable(`the work of ${name} has not been taken, and stays in ${worktree}.`);
}

export function describeOutsideWork({ files }: Synced): string {
  return `It built on colleagues' work, so your branch has taken that in, which changed ${list(files) || "no file"}.`;
}

export function describeOutsideConflict(files: string[]): string {
  return `it builds on colleagues' work that conflicts with your changes to ${list(files)}. Take those back.`;
}

export function describeConflict(files: string[]): string {
  return `they conflict with yours in ${list(files)}. Take yours back, or leave those files alone while it works.`;
}

export function describeNotLanded({ name }: Subagent, reason: string): string {
  return `Its changes are not in your files: ${reason} Then \`agent wait\` again. Or use \`agent send ${name} TEXT\`, or \`agent drop ${name}\`.`;
}

export function describeSendBack({ name }: Subagent, files: string[], count: string): string {
  return `${name} has finished, but its changes conflict with yours in ${list(files)}. It has gone back to resolve that (${count}), so wait for it again.`;
}

/** For the subagent. Empty if none of its files has changed. */
export function describeCatchUp({ files, conflicts, staleLockfiles }: Synced): string {
  const sentences = [
    files.length > 0 &&
      `Your colleagues' latest work has been merged into your files, so re-read these before you edit them: ${list(files)}.`,
    conflicts.length > 0 &&
      `Your changes conflict with theirs in ${list(conflicts)}. Resolve that, keep what both set out to do, leave no conflict markers, and finish again.`,
    staleLockfiles.length > 0 &&
      `Have the package manager make ${list(staleLockfiles)} again, as it lacks your changes.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

export function describeDrop({ name, branch }: Subagent): string {
  return branch
    ? `${name} is dropped. What you have not had of its work stays in its worktree, on the branch ${branch}.`
    : `${name} is dropped. Whatever it changed is still in your files.`;
}

/** `stuck` says how each of those stands that no wait would bring. */
export function describeOpen(awaitable: Subagent[], stuck: string[]): string {
  const names = awaitable.map(({ name }) => name).join(", ");
  const toTake = `you have yet to take the work of ${names}. Use \`agent wait\`, or \`agent drop NAME\` to go on without one.`;
  return [...(names ? [toTake] : []), ...stuck].join("\n");
}

export function describeResumption(lines: string[]): string {
  return [
    "None of your subagents is running now. `agent wait` brings the work of those that have finished.",
    ...lines,
  ].join("\n");
}

function sendOrDrop(name: string): string {
  return `Resume it with \`agent send ${name} [TEXT]\`, or go on without it with \`agent drop ${name}\`.`;
}

function list(files: string[]): string {
  return printable(listSome(files, MOST_FILES));
}
