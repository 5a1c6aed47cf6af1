import { isatty } from "node:tty";
import { styleText } from "node:util";
import { printable } from "../../core/text.ts";
import { writeFully } from "../../system/stdio.ts";

export interface OutputOptions {
  json?: boolean;
}

/** One style at a time: Node 20 applies a list of them even under NO_COLOR. */
export type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";

interface StyledText {
  text: string;
  style: Style;
}

/** A line, whole or in parts. Styles stay apart from the text until it is printed, so that no text can bring its own. */
export type Line = string | (string | StyledText)[];

export function styled(style: Style, text: string): StyledText {
  return { style, text };
}

export function printLines(lines: Line[], descriptor: 1 | 2 = 1): void {
  writeFully(descriptor, lines.map((line) => `${render(line, descriptor)}\n`).join(""));
}

/** A line as it is written. It has its styles only on a terminal, and `styleText` drops them under NO_COLOR. */
export function render(line: Line, descriptor: 1 | 2 = 1): string {
  const parts = [line].flat().map((part) => {
    if (typeof part === "string") return terminalSafe(part);
    const text = terminalSafe(part.text);
    return descriptor === 1 && isatty(1) ? styleText(part.style, text) : text;
  });
  return parts.join("");
}

/** The line without control characters. Tabs stay: they are harmless, and belong to its code or table. */
function terminalSafe(line: string): string {
  return line.split("\t").map(printable).join("\t");
}

/** The lines of a text, and none for a blank one. */
export function linesOf(text: string): string[] {
  return text.trim() === "" ? [] : text.trimEnd().split(/\r?\n/);
}

/** Prints one JSON value for programs, or lines for people. */
export function print({ json }: OutputOptions, value: unknown, lines: () => Line[]): void {
  if (json) writeFully(1, `${jsonText(value, 2)}\n`);
  else printLines(lines());
}

/** JSON.stringify leaves some characters as they are, on which a terminal would act or a reader would break the line. */
export function jsonText(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent).replace(
    /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Pads every column but the last to its widest cell. */
export function alignColumns(rows: string[][]): string[] {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }
  return rows.map((row) =>
    row.map((cell, column) => (column < row.length - 1 ? cell.padEnd(widths[column] ?? 0) : cell)).join("  "),
  );
}

/** Rows for `alignColumns`, with the label on the first. */
export function labelled(label: string, values: string[]): string[][] {
  return values.map((value, index) => [index === 0 ? label : "", value]);
}

export function localTime(at: number): string {
  const shifted = new Date(at - new Date(at).getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 19).replace("T", " ");
}
