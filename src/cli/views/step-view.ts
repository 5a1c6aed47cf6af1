// One step, as it is shown live and by `read`.

import { truncate } from "../../core/text.ts";
import type { EventType } from "../../store/record.ts";
import { linesOf } from "./output.ts";

const WIDEST = 200;
const INDENT = "     ";

export function actionLines(
  { step, cmd, text }: { step: number; cmd: string | null; text: string },
  most: number,
): string[] {
  const [first = "", ...more] = excerpt(cmd ?? "(no action)", most);
  return [
    ...asideLines("says", text, most),
    `${String(step).padStart(3)}  ${first}`,
    ...more.map((line) => INDENT + line),
  ];
}

export function resultLines({ event, output }: { event: EventType; output: string }, most: number): string[] {
  const mark = event === "ok" || event === "completed" ? [] : [`${INDENT}! ${event}`];
  return [...excerpt(output, most).map((line) => `${INDENT}| ${line}`), ...mark];
}

/** A labelled text beside a step: what the model says or thinks, what it feeds a command, or what it is told. */
export function asideLines(label: string, text: string, most: number): string[] {
  const lead = `${label}: `;
  return excerpt(text, most).map(
    (line, index) => INDENT + (index === 0 ? lead : " ".repeat(lead.length)) + line,
  );
}

/** The first line and the last few, as the end of an output is what explains it. */
function excerpt(text: string, most: number): string[] {
  const lines = linesOf(text);
  if (most === Number.POSITIVE_INFINITY) return lines;
  const shown =
    lines.length <= most + 1
      ? lines
      : [lines[0] ?? "", `… ${lines.length - most} more lines`, ...lines.slice(1 - most)];
  return shown.map((line) => truncate(line, WIDEST));
}
