// What a session tells its user about holds, outages and gates.
import { relative } from "node:path";
import { listSome, printable, shortId, truncate } from "../core/text.ts";
import { nameGate } from "../gates/rejection.ts";
import { MAX_GATE_FAILURES } from "../gates/verification.ts";
import { FLAWS } from "../intents/flaw-wording.ts";
import type { TakenWork } from "../intents/git-steps.ts";
import { flawOfEnding } from "../intents/intent.ts";
import { WAITING_FOR } from "../intents/pause-wording.ts";
import type { Conflict, EventNotice, Handoff, OtherIntent } from "../intents/verdict.ts";
import type { GateResult } from "../store/record.ts";
import type { BranchSwitch } from "./checkout/branch-watch.ts";
import type { Doubt } from "./shell/read-only.ts";

export const UNTRUSTED =
  "the commands and tools that tether.yaml lists are ignored until you run `tether trust`.";

export const END_OF_OUTAGE = "the team master is back.";

export const IF_ONLY_READS =
  "List what only reads under safe_commands or safe_tools, or ask the agent for a plan.";

export const NOBODY_TO_ALLOW =
  "No wait would end, and there is no terminal to ask in. Commit or merge that work first, or run this in a terminal and allow it.";

const ENDINGS: Record<Handoff["ending"], string> = {
  finished: "has finished",
  interrupted: "has stopped",
  unanswered: "has stopped, with its question unanswered",
  lapsed: "is out of reach, and its lease has lapsed",
};

const ACTIVITY: Record<Conflict["activity"], string> = {
  working: "",
  idle: " (idle)",
  queued: " (ahead in the queue)",
  unmerged: " (finished, not merged)",
};

/** A conflict on one line: claude 1a2b3c4d on main, which also changes a.js#parse: "Speed up the parser" */
export function describeConflict(conflict: Conflict): string {
  const { evidence, summary } = conflict;
  return printable(
    `${who(conflict)}${activityOf(conflict)}, which ${truncate(evidence, 160)}: "${truncate(summary, 100)}"`,
  );
}

export function describeHold([first, ...others]: Conflict[]): string {
  if (!first) return "held";
  return `held by ${describeConflict(first)}${andMore(others)}`;
}

/** The same as `describeHold`, in rows that survive a narrow terminal. */
export function describeHoldInRows([first, ...others]: Conflict[]): string[] {
  if (!first) return ["held"];
  return [
    `held by ${who(first)}${activityOf(first)}${andMore(others)}`,
    `  "${truncate(first.summary, 200)}"`,
    `  ${truncate(first.evidence, 200)}`,
  ];
}

interface ChoiceSetting {
  way?: "hotkey" | "menu" | "command";
  /** Where the command has to be run, if not here. */
  folder?: string;
  remarks?: string[];
  /** False for a plain command, which has no model to make another plan. */
  canReplan?: boolean;
  /** What to call an intent in a command. */
  nameOf?: (intent: string) => string;
}

export function describeChoices(
  intent: string,
  conflicts: Conflict[],
  { way = "command", folder, remarks = [], canReplan = true, nameOf = shortId }: ChoiceSetting = {},
): string {
  const first = firstChoice(conflicts, remarks, nameOf);
  const keys = `c to continue, ${canReplan ? "p to plan around it, " : ""}x to cancel`;
  if (way === "hotkey") return `${first}, or press Ctrl-] then ${keys}.`;
  if (way === "menu") return `Now press ${keys}, or Esc to wait.`;
  const where = folder ? `, in ${printable(folder)}` : "";
  return `${first}, or run \`tether allow ${nameOf(intent)}\` (or ${canReplan ? "replan, or " : ""}release) in another terminal${where}.`;
}

/** Whether a hint may call work by this branch, which it may not if that could be taken for an id or an option. */
export function canBeName(branch: string): boolean {
  return !/^-|^[\da-f-]{4,}$/i.test(branch);
}

/** What ends a hold without overriding it. Nobody is coming back to mend finished work that has a flaw. */
function firstChoice(conflicts: Conflict[], remarks: string[], nameOf: (intent: string) => string): string {
  if (conflicts.some(({ discarded }) => discarded)) return "Waiting will not end this. Save that work";
  const flawed = conflicts.find(({ activity, flaw }) => activity === "unmerged" && flaw);
  if (!flawed) return "Wait";
  const command = `\`tether release ${nameOf(flawed.intent)}\``;
  if (remarks.at(-1)?.endsWith(`${command}.`)) return "Do that";
  const release = `${command} to go on without it`;
  return flawed.flaw === "stashed" ? `Pop that work from the stash, or run ${release}` : `Run ${release}`;
}

/** Advice for a hold in a shared checkout. */
export const SUGGEST_WORKTREE =
  "the two share one checkout. To keep files and commits apart, start the next agent in a worktree of its own: `tether wrap -w NAME COMMAND`";

export function describeTakenWork(taken: TakenWork[], cwd: string): string {
  const described = taken.slice(0, 1).map((work) => {
    const files = listSome(
      work.files.map((file) => relative(cwd, file)),
      3,
    );
    const what = files
      ? `commit changes to ${files}`
      : `rewrite commit ${listSome(work.commits.map(shortId), 3)}`;
    return `${what} by ${who(work)}: "${truncate(work.summary, 100)}"`;
  });
  return printable(
    `a git command was not run, as it could ${described}. If you want that, run git yourself.`,
  );
}

export function describeSwitchedBranch({ from, to }: BranchSwitch): string {
  const [before, now] = [from, to].map((branch) => branch ?? "a detached HEAD");
  return printable(
    `a git command was not run, as the checkout had been switched from ${before} to ${now}. It can be run again if that is the right place.`,
  );
}

export function describeEndOfHold(conflicts: Conflict[], handoffs: Handoff[]): string {
  const handoff = handoffs.findLast(({ intent }) => conflicts.some((conflict) => conflict.intent === intent));
  if (!handoff) return "continuing";
  return `continuing: ${who(handoff)} ${ENDINGS[handoff.ending]}`;
}

export function describeLapse({ editsAreSeen }: { editsAreSeen: boolean }): string {
  const next = editsAreSeen
    ? "The work is admitted again before its next change."
    : "This command cannot be held, so it runs on without them, and a teammate may now be in its files.";
  return `this clone's lease lapsed while the team master could not hear from it, so its claims were let go. ${next}`;
}

export function describeOutage(reason: string): string {
  return `${reason}. Changes wait until it is back.`;
}

/** A sentence to follow a hold's description, if there is a fault. */
export function describeStuckHold(fault: string | undefined): string | undefined {
  return fault && `Work has ended, but no hold can be lifted while ${fault}`;
}

export function describeCollision(notice: EventNotice): string {
  return `collision with ${describeConflict({ ...notice, activity: "working" })}. Both changes were made; check that they fit together.`;
}

export function describeKnownConflict(notice: EventNotice): string {
  return `conflict with ${describeConflict({ ...notice, activity: "working" })}. \`tether status\` shows it until it is resolved.`;
}

export function describeLeftBehind({ evidence }: EventNotice): string {
  return printable(
    `this work now conflicts with its base: ${truncate(evidence, 200)}. \`tether sync\` brings those commits in.`,
  );
}

export function describeUnmerged(handoff: Handoff): string {
  const evidence = `changed ${listSome(handoff.changedFiles, 3)}`;
  const flaw = flawOfEnding(handoff) ?? undefined;
  return `going ahead of ${describeConflict({ ...handoff, evidence, activity: "unmerged", flaw })}`;
}

export function describeRefusedDiscard(conflicts: Conflict[]): string {
  return `a call was refused, as it was ${describeHold(conflicts)}. ${NOBODY_TO_ALLOW}`;
}

export function describeUnplannedCall({ reason }: Doubt): string {
  return `a call was not run, as the agent gave no plan and ${reason}. ${IF_ONLY_READS}`;
}

export function describeFailedGate({ command, outcome }: GateResult, isExhausted: boolean): string {
  const gate = `\`${nameGate(command)}\` ${outcome === "broken" ? "could not run (the gate itself is broken)" : "failed"}`;
  return isExhausted
    ? `the gates failed ${MAX_GATE_FAILURES} times in a row, so the work is not verified. Last, ${gate}.`
    : `the work is not verified: ${gate}.`;
}

function activityOf({ activity, paused, flaw }: Conflict): string {
  if (paused) return ` (${WAITING_FOR[paused]})`;
  return flaw ? ` (${FLAWS[flaw]})` : ACTIVITY[activity];
}

function andMore(others: Conflict[]): string {
  return others.length > 0 ? `, and by ${others.length} more` : "";
}

export function who({ developer, agent, intent, branch, worktree }: OtherIntent): string {
  return `${developer ? `${developer}'s ` : ""}${agent} ${shortId(intent)} ${branch ? `on ${branch}` : `in ${worktree}`}`;
}

export function describeFilelessPlan(worktree: string): string {
  return `the plan claims no file: none of its "changes" names one in ${printable(worktree)}. \`tether check\` shows what a plan claims.`;
}

export function describeUnclaimedWrites(paths: string[]): string {
  const files = printable(listSome(paths, 3));
  return `a hook of yours altered a call, which then wrote ${files} with no plan admitted. Other agents are not kept from that change.`;
}

export function describeFailureAfterHooks(failure: GateResult): string {
  return `files changed as the turn ended, so the gates ran again: ${describeFailedGate(failure, false)}`;
}
