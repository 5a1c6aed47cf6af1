// How text enters a thread. It is redacted before it is cut, as half a secret would not be recognised.
import { redact } from "../redaction.ts";
import { printable, truncate } from "../text.ts";
import { withoutNotes } from "./remembered.ts";

const LINE_LENGTH = 500;

export function lineOf(text: string, length: number = LINE_LENGTH): string {
  return truncate(flatten(text), length);
}

/** A test runner sums up last. */
export function endOf(output: string, length: number): string {
  const characters = [...flatten(output)];
  return characters.length <= length ? characters.join("") : `…${characters.slice(1 - length).join("")}`;
}

/** Whatever their case and last full stop. */
export function isSameText(one: string, other: string): boolean {
  const plain = (text: string): string => text.toLowerCase().replace(/\.$/, "");
  return plain(one) === plain(other);
}

function flatten(text: string): string {
  return printable(redact(withoutNotes(text)))
    .replace(/\s+/g, " ")
    .trim();
}
