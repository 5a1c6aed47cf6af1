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
  const happened =
    role === "eraser"
      ? `While you ran ${call}, changes to ${files} were erased that ${isAuthorUnsure ? "may be" : "are"} the work of ${colleague}.`
      : `${isAuthorUnsure ? "Changes that may be yours" : "Your changes"} to ${files} were erased${other ? ` while ${colleague}, ran ${call}` : ""}.`;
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
  }[outcome];
  return [`${happened} ${next}`];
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
  }[outcome];
  return printable(`${whose} to ${listSome(loss.files, 3)} were erased${during}. ${next}`);
}

function describeCall({ commands }: LossNotice, quote: (command: string) => string): string {
  return commands.length > 0 ? listSome(commands.map(quote).reverse(), 3) : "an edit";
}
