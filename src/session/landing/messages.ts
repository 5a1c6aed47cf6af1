// What an agent and its user are told of landing its work. The agent hears of colleagues, and of no queue.
import { TetherError } from "../../core/errors.ts";
import { listSome, printable, shellWord } from "../../core/text.ts";
import { COMMIT_HOOKS, type Entry, exitCodeOf, type Landed } from "../../landing/queue/entry.ts";
import { describeStanding, nextCommand, quote } from "../../landing/queue/wording.ts";
import type { Removal } from "../../landing/worktrees/remove.ts";
import { describeSyncToAgent, type SyncReport } from "../sync-messages.ts";

const MOST_FILES = 12;

export const NOTHING_TO_LAND = "there was nothing to land.";
export const CUT_SHORT =
  "tether: nothing has landed, as the last turn to change anything was cut short. The work lands after the agent's next change.";

/** `others` has a line for each piece of work that it met, and `sync` is what has just brought that into its tree. */
export function describeRejectionToAgent(
  entry: Entry,
  others: string[],
  sync: SyncReport | undefined,
): string {
  const { standing } = entry;
  // A sync that leaves a conflict gives both sides' plans itself.
  const plans = sync?.conflicts.length ? [] : others.map((line) => `- ${JSON.stringify(line)}`);
  return [
    printable(whatWentWrong(entry)),
    standing.state === "failed" && standing.account,
    plans.length > 0 && ["Your colleagues' work there includes:", ...plans].join("\n"),
    sync && describeSyncToAgent(sync),
    standing.state === "failed"
      ? "Fix the cause, not the check, and keep what your colleagues set out to do. Then finish again."
      : "See that the result does what both sides set out to do, with no conflict markers. Then finish again.",
  ]
    .filter(Boolean)
    .join("\n");
}

export function describeSendBack(entry: Entry, count: number, most: number): string {
  return `${describeEntry(entry)} It has gone back to the agent (${count} of ${most}).`;
}

export function describeLanded(entry: Entry, { gates, flakyGates, leftOut }: Landed): string {
  const sentences = [
    describeEntry(entry),
    gates.length === 0 && entry.terms.gates.length === 0 && "Nothing was tested, as there are no gates.",
    flakyGates.length > 0 && `${flakyGates.map(quote).join(" and ")} passed only when run again.`,
    leftOut.length > 0 && `A merge driver left out its changes to ${listSome(leftOut, MOST_FILES)}.`,
  ];
  return printable(sentences.filter(Boolean).join(" "));
}

/** `agent` is the one to resume on it, and `remark` is why that could not be given it now. */
export function notLanded(entry: Entry, agent: string | undefined, remark?: string): TetherError {
  const { standing } = entry;
  const next = nextCommand(entry, agent);
  const step = standing.state === "waiting" ? "To land that, run" : "To go on with it, run";
  const lines = [
    describeEntry(entry),
    "account" in standing && standing.account,
    remark,
    next && printable(`${step}: ${next}`),
    standing.state === "red_base" &&
      printable(`Mend ${entry.terms.baseBranch}, then run ${landCommand(entry.branch)}.`),
  ];
  return new TetherError(lines.filter(Boolean).join("\n"), exitCodeOf([standing]));
}

export function describeWorkLeft(branch: string): string {
  return printable(`${branch} has work that has not landed. Land it with ${landCommand(branch)}.`);
}

export function couldNotJoin(reason: string): TetherError {
  return new TetherError(`the work did not land: ${printable(reason)}`);
}

export function leftUnfinished(branch: string, isDrafting: boolean): TetherError {
  const why = isDrafting ? "was only drafting a plan" : "ended on a question, so it may be half done";
  return couldNotJoin(`the agent ${why}. To land it as it is, run ${landCommand(branch)}.`);
}

/** Nothing for a worktree that the user made, which they would not expect to go. */
export function describeRemoval({ branch, isOwnWorktree }: Entry, removal: Removal): string | undefined {
  const removed = (["worktree", "branch"] as const).filter((part) => removal[part] === "removed");
  if (removed.length > 0) return printable(`removed the ${removed.join(" and ")} ${branch}.`);
  return isOwnWorktree ? printable(`the worktree ${branch} was kept, as ${removal.whyKept}.`) : undefined;
}

export function describeFailedCleanUp(reason: string): string {
  return `the work has landed, but its worktree was not removed: ${printable(reason)}`;
}

function landCommand(branch: string): string {
  return `\`tether land ${shellWord(branch)}\``;
}

function describeEntry({ branch, standing, terms }: Entry): string {
  return printable(`${branch} ${describeStanding(standing, terms.baseBranch).replace(/\.?$/, ".")}`);
}

function whatWentWrong({ standing, terms: { baseBranch } }: Entry): string {
  const lead = `The work on your branch could not be added to ${baseBranch}`;
  if (standing.state !== "conflict") {
    return "gate" in standing && standing.gate === COMMIT_HOOKS
      ? `${lead}, as one of the repository's git hooks refused to commit it.`
      : `${lead}, as a check failed on the two together.`;
  }
  const files = listSome(standing.files, MOST_FILES);
  return standing.isMarked
    ? `${lead}, as it has conflict markers in ${files}.`
    : `${lead}, as it conflicts with what colleagues have changed there in ${files}.`;
}
