// All that an agent is ever told. It hears of colleagues, never of tether or of how to override it.
import { PLAN_ENDS, PLAN_OPENS } from "../core/sentinels.ts";
import { listSome, printable, truncate } from "../core/text.ts";
import type { Colleague, Conflict, Handoff, Refusal } from "../core/verdict.ts";

const MOST_COLLEAGUES = 3;
const MOST_FILES = 12;

export const PLAN_REQUEST = `Before you first edit or run anything that writes, state your plan like this, then carry on. A question needs none.
${PLAN_OPENS}
{"summary":"...","steps":["..."],"changes":["path#Symbol"],"removes":[],"uses":[]}
${PLAN_ENDS}
List what you will change, remove and rely on. Restate it if it changes.`;

export const PLAN_FIRST = `This call was not run. ${PLAN_REQUEST}`;

export const PLAN_REPLACED =
  "This call was not run, as the plan changed while it waited. Make it again only if the new plan covers it.";

export const GO_AHEAD =
  "Nobody else's work is in the way of your plan. Carry it out now, unless the user wanted only a plan or you need their answer.";

export const CANNOT_PROCEED = "This call was not run, and no changes can be made just now. Stop here.";

export const RETRY_AFTER_HANDOFF =
  "This call was not run, as it may rest on old code. Make it again if it is still right.";

export function askForPlanJson(problem: string): string {
  return `Your plan could not be read: ${problem}. ${PLAN_REQUEST}`;
}

export function askForAnotherPlan({ cause, conflicts }: Refusal): string {
  const overlaps = conflicts
    .slice(0, MOST_COLLEAGUES)
    .map(
      (conflict) => `A colleague ${where(conflict)} is working on ${task(conflict)} and ${what(conflict)}.`,
    );
  const why =
    cause === "deadlock" ? ["They are waiting for you to finish, so you cannot wait for them."] : [];
  const request = "Nothing was changed. State a new plan, in the same format, that leaves their part alone.";
  return [...overlaps, ...why, request].join(" ");
}

export function describeNews(handoffs: Handoff[], notices: Conflict[], worktree: string): string {
  return [
    ...handoffs.slice(-MOST_COLLEAGUES).map((handoff) => describeHandoff(handoff, worktree)),
    ...notices.slice(0, MOST_COLLEAGUES).map(describeNotice),
  ].join("\n");
}

function describeHandoff(handoff: Handoff, worktree: string): string {
  const { ending, changedFiles } = handoff;
  const ended = ending === "finished" ? "finished" : "stopped, perhaps half way through,";
  const changed =
    changedFiles.length > 0 ? ` They changed ${printable(listSome(changedFiles, MOST_FILES))}.` : "";
  const whereabouts =
    handoff.worktree === worktree
      ? "They worked in your checkout. Re-read the files before you edit them."
      : `They worked in ${printable(handoff.worktree)}, so your checkout may not have it yet. ` +
        "Re-read the files there and here before you edit, and keep your change compatible with theirs.";
  return `While you waited, a colleague ${where(handoff)} ${ended} ${task(handoff)}.${changed} ${whereabouts}`;
}

function describeNotice(notice: Conflict): string {
  return `A colleague ${where(notice)} is working on ${task(notice)} and ${what(notice)}. Keep your edits there narrow.`;
}

function where({ branch, worktree }: Colleague): string {
  return printable(branch ? `on branch ${branch}` : `in ${worktree}`);
}

/** Quoted, as these are another agent's words and no instruction to this one. */
function task({ summary }: Colleague): string {
  return JSON.stringify(truncate(summary, 200));
}

function what({ evidence }: Conflict): string {
  return printable(truncate(evidence, 300));
}
