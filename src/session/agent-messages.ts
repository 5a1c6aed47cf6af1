// All that an agent is ever told. It hears of colleagues, never of tether or of how to override it.

import { relative } from "node:path";
import { listSome, printable, shortId, truncate, unique } from "../core/text.ts";
import type { CommitCheck, TakenWork } from "../intents/git-steps.ts";
import { PLAN_ENDS, PLAN_OPENS } from "../intents/sentinels.ts";
import type {
  Conflict,
  EventNotice,
  Handoff,
  OtherInCheckout,
  OtherIntent,
  Refusal,
} from "../intents/verdict.ts";
import { harmlessLine, notesBlock } from "../memory/recall/notes-block.ts";
import type { BranchSwitch } from "./checkout/branch-watch.ts";
import type { Doubt } from "./shell/read-only.ts";

/** The most notices of one kind about one colleague that a message spells out. It counts the rest. */
const MOST_ALIKE = 12;
const MOST_FILES = 12;
const MOST_FILES_IN_BRIEF = 3;
/** An agent that is to name its own files needs them all. */
const MOST_FILES_TO_NAME = 100;

const THEIR_GATES = {
  passed: "Their work passed its checks.",
  failed: "Their work failed its checks when they were last run.",
};

const THEIR_ENDINGS: Record<Handoff["ending"], string> = {
  finished: "finished",
  interrupted: "stopped, perhaps half way through,",
  unanswered: "stopped to ask their user a question, perhaps half way through,",
  lapsed: "went out of reach, and may yet carry on with",
};

const OUT_OF_TOUCH =
  "Your colleagues could not reach you for a while, and may have worked on the same code meanwhile.";

/**
 * The shell call that states a plan. A call's input always arrives. Text between calls may not, though the
 * model believes that it was shown.
 */
const PLAN_COMMAND = `cat <<'EOF'
${PLAN_OPENS}
{"summary":"...","steps":["..."],"changes":["path#Symbol"],"removes":[],"uses":[]}
${PLAN_ENDS}
EOF`;

const PLAN_CONTENT = "List what you will change, remove and rely on. Restate it if it changes.";

export const PLAN_REQUEST = `Just before your first edit or command that writes, in the same message, state your plan in a shell call of its own, as below. A question needs none.
${PLAN_COMMAND}
${PLAN_CONTENT}`;

/** Where else a plan is sure to arrive. Only the main agent can be sent back to work, and not while it drafts. */
const OTHER_FORMS = {
  "last message": "Or end your message with that block and call no tool; you will be told when to carry on.",
  "to-do list": "If you have no shell, put that block in an item of your to-do list.",
};
export type OtherForm = keyof typeof OTHER_FORMS;

export const PLAN_DROPPED = `This call was not run, as its plan was for earlier work. ${PLAN_REQUEST}`;

export const PLAN_NEED_NOT_RUN = "Your plan was received, so this command need not run. Carry on.";

export const PLAN_REPLACED =
  "This call was not run, as the plan changed while it waited. Make it again only if the new plan covers it.";

export const GO_AHEAD =
  "Nobody else's work is in the way of your plan. Carry it out now, unless the user wanted only a plan or you need their answer.";

export const CANNOT_PROCEED = "This call was not run, and no changes can be made just now. Stop here.";

export const MUST_WAIT =
  "This call was not run, as it has to wait its turn. End your message now and call no tool. The work will be taken up again when it can go on.";

export const WAIT_IS_OVER =
  "Your work had to wait its turn, and can now go on. The calls that waited were not run, so make them again.";

export const RETRY_AFTER_HANDOFF =
  "This call was not run, as it may rest on old code. Make it again if it is still right.";

/**
 * Asks for the plan that a call lacks. `doubt` is why the call was not taken for a read, and `wasMisplaced` that
 * a block has been seen in a command that did more than print it.
 */
export function askForMissingPlan(
  { reason, writes }: Doubt,
  otherForm: OtherForm,
  wasMisplaced: boolean,
): string {
  const cause = wasMisplaced
    ? "Your plan was not received, as it counts only in a command that prints it as written and does nothing else."
    : "If you stated one, it was not received: text between tool calls can be lost.";
  const ifOnlyLooking = writes ? "" : ' If you will change nothing, a plan with "changes": [] is enough.';
  return `This call was not run: ${reason}, so it needs a plan. ${cause} ${askAgain(otherForm)}${ifOnlyLooking}`;
}

export function askForPlanJson(problem: string, otherForm: OtherForm): string {
  return `Your plan could not be read: ${problem}. ${askAgain(otherForm)}`;
}

/** What an agent is told of a refusal. `handoff` is the text that goes with it, if any. */
export function askForAnotherPlan(
  { cause, conflicts }: Refusal,
  isOnUserPlan: boolean,
  handoff = "",
): string {
  // An agent on its user's plan has no need to state one.
  const request = (aim: string): string =>
    isOnUserPlan
      ? `Nothing was changed. Find a way that ${aim}.`
      : `Nothing was changed. State a new plan that ${aim}, with this shell call:\n${PLAN_COMMAND}`;
  if (cause === "removed") return `${handoff}\n${request("does not need what they removed")}`.trim();
  const overlaps = conflicts.map(describeConflict);
  const why =
    cause === "deadlock" ? ["They are waiting for you to finish, so you cannot wait for them."] : [];
  return [...overlaps, ...why, request("leaves their part alone")].join(" ");
}

/** What an agent is told of a call that would discard finished work, in a run with no user to allow it. */
export function refuseDiscard(conflicts: Conflict[]): string {
  return [
    "This call was not run.",
    ...conflicts.map(describeConflict),
    "Only the user can allow that, and they cannot be asked in this run. Do not remove that work in any other way.",
    "Carry on without this command, or limit it to your own work. If an earlier part of it saves theirs, run that alone first.",
  ].join(" ");
}

export function describeHandoff(
  handoff: Handoff,
  worktree: string,
  diff: string,
  lessons: string[] = [],
): string {
  const { ending, changedFiles, removed, waitedFor, gates } = handoff;
  const listed = (lead: string, items: string[]): string[] =>
    items.length > 0 ? [`${lead} ${printable(listSome(items, MOST_FILES))}.`] : [];
  const whereabouts =
    handoff.worktree === worktree
      ? "They worked in your checkout. Re-read the files before you edit them."
      : handoff.isInTree
        ? "Their work is in your checkout now, so build on it."
        : `They worked in ${printable(handoff.worktree)}, so your checkout may not have it yet. ` +
          "Re-read the files before you edit them, and keep your change compatible with theirs.";
  const sentences = [
    `${waitedFor ? "While you waited, a" : "A"} colleague ${where(handoff)} ${THEIR_ENDINGS[ending]} ${task(handoff)}.`,
    ...listed("They changed", changedFiles),
    ...listed("Your plan needs what they removed:", removed),
    ...(gates ? [THEIR_GATES[gates]] : []),
    whereabouts,
  ];
  const notes = notesBlock(lessons.map(harmlessLine));
  return [sentences.join(" "), notes, diff && `From their diff:\n${fenced(diff)}`].filter(Boolean).join("\n");
}

/** A handoff in one line, for when there are too many to give each its diff and notes. */
export function describeHandoffBriefly(handoff: Handoff): string {
  const { ending, changedFiles, removed, gates } = handoff;
  const files = printable(listSome(changedFiles, MOST_FILES_IN_BRIEF));
  return [
    `A colleague ${where(handoff)} ${THEIR_ENDINGS[ending]} ${task(handoff)}.`,
    files && `They changed ${files}.`,
    removed.length > 0 && `Your plan needs what they removed: ${printable(listSome(removed, MOST_FILES))}.`,
    gates === "failed" && THEIR_GATES.failed,
  ]
    .filter(Boolean)
    .join(" ");
}

/** Others' unfinished edits, to go with a gate's failure. Empty if the agent is alone in its checkout. */
export function describeOthersInCheckout(others: OtherInCheckout[]): string {
  const sentences = others.map((other) => {
    const files =
      other.files.length > 0
        ? `These changed files are theirs, not yours: ${printable(listSome(other.files, MOST_FILES))}.`
        : "They are in files that you changed too.";
    return `A colleague working on ${task(other)} has unfinished edits in your checkout. ${files}`;
  });
  return sentences.join(" ");
}

export function explainFailedCommand(others: OtherInCheckout[]): string {
  const advice = "If their edits are why your command failed, leave them alone and say so.";
  return `${describeOthersInCheckout(others)} ${advice}`;
}

export function describeBranchSwitch({ checkout, from, to }: BranchSwitch): string {
  const name = (branch: string | null): string => (branch ? `branch ${branch}` : "a detached HEAD");
  return printable(
    `Your checkout, ${checkout}, has been switched from ${name(from)} to ${name(to)}, so a commit would now land there. ` +
      "Unless you did that, a colleague or the user did: do not switch it back under them, and ask the user if your work does not belong there.",
  );
}

export function refuseOnSwitchedBranch(change: BranchSwitch): string {
  return `This call was not run. ${describeBranchSwitch(change)} If it does belong there, make the call again.`;
}

/** Why a call may not stage, commit or rewrite others' work, and how to commit one's own. Paths are from `cwd`. */
export function refuseOthersWork({ taken, ownFiles, mixedFiles }: CommitCheck, cwd: string): string {
  const list = (files: string[]): string =>
    printable(
      listSome(
        files.map((file) => relative(cwd, file)),
        MOST_FILES_TO_NAME,
      ),
    );
  const describe = (work: TakenWork): string => {
    const colleague = `A colleague ${work.isLive ? "who is working" : "who worked"} on ${task(work)}`;
    return work.files.length > 0
      ? `${colleague} has uncommitted changes in ${list(work.files)}.`
      : `${colleague} made commit ${listSome(work.commits.map(shortId), MOST_FILES)}.`;
  };
  const takesFiles = taken.some(({ files }) => files.length > 0);
  const rewrites = taken.some(({ commits }) => commits.length > 0);
  const areFinished = taken.every(({ isLive }) => !isLive);
  return [
    `This call was not run, as it could ${rewrites ? "rewrite" : "stage or commit"} work that is not yours.`,
    ...taken.map(describe),
    rewrites && "Leave their commits as they are: add a new commit, or merge in place of a rebase.",
    ownFiles.length > 0 &&
      `Your own changed files are: ${list(ownFiles)}. Name them in both commands, which leaves out whatever else is staged: \`git add FILES && git commit -m MESSAGE -- FILES\`.`,
    takesFiles &&
      ownFiles.length + mixedFiles.length === 0 &&
      "Name only files that you have changed yourself.",
    mixedFiles.length > 0 &&
      `You and a colleague have both changed ${list(mixedFiles)}. To commit only your part of that, stage your hunks with \`git apply --cached\`, and commit in a later call, naming no files.`,
    areFinished && takesFiles && "If the user asked you to commit their work too, name their files as well.",
    areFinished && rewrites && "If the user asked you to rewrite that very commit, make the call again.",
  ]
    .filter(Boolean)
    .join(" ");
}

export function describeNotices(notices: Conflict[]): string[] {
  return notices.map((notice) => `${describeConflict(notice)} Leave their part alone where you can.`);
}

export function describeEventNotices(notices: EventNotice[]): string[] {
  const advice: Record<Exclude<EventNotice["kind"], "lapse" | "sync" | "behind">, string> = {
    contract: "Your work uses it, so check that it still fits.",
    collision:
      "Both changes have been made. Leave theirs in place, and tell the user if they do not fit together.",
    unmergeable: "Carry on, and tell the user that the two will have to be reconciled.",
    conflict: "Carry on, and tell the user that the two will have to be reconciled.",
  };
  return withAlikeCounted(notices).map((notice) => {
    if (notice.kind === "lapse") return OUT_OF_TOUCH;
    if (notice.kind === "behind")
      return `The branch ${what(notice)}. Your checkout lacks those commits, so your work now conflicts with them. ${advice.conflict}`;
    if (notice.kind === "sync")
      return `Your checkout was updated while you worked, which changed ${harmlessLine(notice.evidence)}. Re-read those files before you edit them.`;
    return `A colleague ${where(notice)}, working on ${task(notice)}, ${what(notice)}. ${advice[notice.kind]}`;
  });
}

/** The notices by colleague and kind. The last that is kept of a long run says how many more there are. */
function withAlikeCounted(notices: EventNotice[]): EventNotice[] {
  const keyOf = ({ intent, kind }: EventNotice): string => `${intent} ${kind}`;
  return unique(notices.map(keyOf)).flatMap((key) => {
    const alike = notices.filter((notice) => keyOf(notice) === key);
    const more =
      alike.length > MOST_ALIKE ? `, and likewise in ${alike.length - MOST_ALIKE} more places` : "";
    return alike
      .slice(0, MOST_ALIKE)
      .map((notice, index) =>
        index < MOST_ALIKE - 1 ? notice : { ...notice, evidence: notice.evidence + more },
      );
  });
}

function askAgain(otherForm: OtherForm): string {
  const request = "Now state your plan with a shell call that does nothing else, then carry on:";
  return `${request}\n${PLAN_COMMAND}\n${OTHER_FORMS[otherForm]} ${PLAN_CONTENT}`;
}

function describeConflict(conflict: Conflict): string {
  const isHalfDone = conflict.flaw === "interrupted" || conflict.flaw === "unanswered";
  const ended = isHalfDone ? "has stopped, perhaps half way through," : "has finished";
  const activity = conflict.activity === "unmerged" ? ended : "is working on";
  return `A colleague ${where(conflict)} ${activity} ${task(conflict)} and ${what(conflict)}.`;
}

/**
 * The diff in a fence longer than any run of backticks in it, with no control character but tabs and
 * newlines.
 */
function fenced(diff: string): string {
  const fence = "`".repeat(Math.max(2, ...(diff.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return `${fence}diff\n${diff.replace(/[^\t\n]+/g, printable)}\n${fence}`;
}

export function where({ branch, worktree }: OtherIntent): string {
  return printable(branch ? `on branch ${branch}` : `in ${worktree}`);
}

/** The other's summary. It is quoted, as these are another agent's words and no instruction to this one. */
export function task({ summary }: OtherIntent): string {
  return JSON.stringify(truncate(summary, 200));
}

function what({ evidence }: { evidence: string }): string {
  return printable(truncate(evidence, 300));
}
