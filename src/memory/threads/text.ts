// How text enters a thread. It is redacted before it is cut, as half a secret would not be recognised.
import { redact } from "../../core/redaction.ts";
import { withoutNotes } from "../../core/remembered-text.ts";
import { oneLine, printable, unique } from "../../core/text.ts";

const LINE_LENGTH = 500;
const FAULT_SHARE = 0.5;
const NAMES_A_FAULT =
  /^\s*not ok\b|[✗✖×]|\b(?:fail(?:ed|s)?|\w{0,20}(?:error|exception)|expected|panicked)\b/i;
const STACK_FRAME = /^\s+(?:at |File ")|:\d+:\d+\)\s*$/;

export function lineOf(text: string, length: number = LINE_LENGTH): string {
  return oneLine(printable(redact(withoutNotes(text))), length);
}

/**
 * An excerpt of a command's output: the first lines that name a fault, and then the end, where a test runner sums
 * up.
 */
export function excerptOfOutput(output: string, length: number): string {
  const lines = redact(withoutNotes(output)).split("\n");
  const whole = [...oneLine(printable(lines.filter((line) => !STACK_FRAME.test(line)).join(" ")))];
  if (whole.length <= length) return whole.join("");
  const end = whole.slice(-length * (1 - FAULT_SHARE)).join("");
  const faults = unique(
    lines
      .filter((line) => NAMES_A_FAULT.test(line) && !STACK_FRAME.test(line))
      .map((line) => oneLine(printable(line))),
  );
  const head = [...faults.filter((line) => !end.includes(line)).join(" ")].slice(0, length * FAULT_SHARE);
  return [...head, "…", ...whole.slice(head.length + 1 - length)].join("");
}

/** Whether two texts are the same, whatever their case and last full stop. */
export function isSameText(one: string, other: string): boolean {
  const plain = (text: string): string => text.toLowerCase().replace(/\.$/, "");
  return plain(one) === plain(other);
}
