// What an agent and its user are told when work has been erased. Nobody sees a command erase anything: all that is
// known is that it was running.
import { listSome, oneLine, printable, shortId } from "../core/text.ts";
import type { LossNotice } from "../intents/losses/loss.ts";
import { task, where } from "./agent-messages.ts";
import { who } from "./user-messages.ts";

const MOST_FILES = 12;

/** What an agent is told. Nothing if it is only its user's business. */
export function describeLossToAgent(loss: LossNotice): string[] {
  const { role, other, outcome, isAuthorUnsure, replaced } = loss;
  const files = printable(listSome(loss.files, MOST_FILES));
  const colleague = other ? `a colleague ${where(other)}, whose task is ${task(other)}` : "a colleague";
  if (role === "eraser" && (!other || outcome === "allowed")) return [];

  const call = describeCall(loss, (command) => JSON.stringify(oneLine(command, 120)));
  const fate = fateOf(loss);
  const happened =
    role === "eraser"
      ? `While you ran ${call}, changes to ${files} were ${fate} that ${isAuthorUnsure ? "may be" : "are"} the work of ${colleague}.`
      : `${isAuthorUnsure ? "Changes that may be yours" : "Your changes"} to ${files} were ${fate}${other ? ` while ${colleague}, ran ${call}` : ""}.`;
  const rest = replaced
    ? "in place of what had been written over them"
    : "and the rest of what the call did stands";
  const recover = "The user can bring them back.";
  const next = {
    "put back": `They have been put back, ${rest}. Re-read those files${role === "eraser" ? ", and leave those changes alone" : " before you edit them"}.`,
    unclear: `It is not clear who did that, so the files were left as they are. ${recover}`,
    blocked: `They could not be put back, as something else is in their place. ${recover}`,
    allowed: "The user allowed that, and can bring them back.",
    "user's": recover,
    "not kept": "No copy of them was kept, so they cannot be put back. Tell the user.",
    committed:
      role === "eraser"
        ? "That work may be unfinished. Do not push the commit, tell the user, and from now on commit only your own files, by name."
        : "They are still in the files, but `git diff` no longer shows them. Carry on, and leave that commit as it is.",
  }[outcome];
  const stash = role === "eraser" && outcome === "put back" && loss.stash;
  return [`${happened} ${next}${stash ? ` ${describeStash(stash)}` : ""}`];
}

/** What the user is told, in one line. */
export function describeLossToUser(loss: LossNotice): string {
  const { role, other, outcome, snapshot, isAuthorUnsure, replaced } = loss;
  const call = describeCall(loss, (command) => `\`${oneLine(command, 80)}\``);
  const owner = role === "victim" ? "this agent" : other && who(other);
  const whose = owner
    ? `changes ${isAuthorUnsure ? "that may be " : ""}by ${owner}`
    : "your uncommitted changes";
  const during = role === "eraser" ? ` during ${call}` : other ? ` during ${call} of ${who(other)}` : "";
  const undo = `\`tether undo ${shortId(snapshot)}\` brings them back.`;
  const next = {
    "put back": `They were put back${replaced ? `, over newer lines that \`tether undo ${shortId(replaced)}\` brings back` : ""}.`,
    unclear: `It is not clear who did that, so the tree was left. ${undo}`,
    blocked: `Something else is in their place. Once that is moved, ${undo}`,
    allowed: `You allowed that. ${undo}`,
    "user's": undo,
    "not kept": "They were too large for a snapshot, or unreadable, so tether cannot bring them back.",
    committed: "That work may be unfinished, so look at `git log --stat` before you push.",
  }[outcome];
  return printable(`${whose} to ${listSome(loss.files, 3)} were ${fateOf(loss)}${during}. ${next}`);
}

function fateOf({ outcome }: LossNotice): string {
  return outcome === "committed" ? "committed" : "erased";
}

/** How an agent gets its own part of a stash entry, as git pops none over uncommitted changes to the same files. */
function describeStash(commit: string): string {
  const entry = commit.slice(0, 12);
  return `The call also made a stash entry. If that holds their changes too, \`git stash pop\` will fail: get your own files back with \`git restore --source=${entry} -- FILE...\` (\`${entry}^3\` for untracked ones), and in a file that you both changed, redo your part from \`git stash show -p ${entry}\`.`;
}

function describeCall({ commands }: LossNotice, quote: (command: string) => string): string {
  return commands.length > 0 ? listSome(commands.map(quote).reverse(), 3) : "an edit";
}
