// Reading and writing the lines that an editor and an agent exchange.
import { once } from "node:events";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { printable } from "../../core/text.ts";
import { writeFully } from "../../system/stdio.ts";

/** How long an agent's output may stay open after its exit. A command that it left running can hold the pipe. */
const LAST_OUTPUT_MS = 1000;

/** Calls `onLine` with each line. Only a line feed ends one: readline would also split at a U+2028 in a string. */
export function readLines(stream: Readable, onLine: (line: string) => void): void {
  let unfinished = "";
  stream.setEncoding("utf8").on("data", (text: string) => {
    const [first = "", ...others] = text.split("\n");
    const lines = [unfinished + first, ...others];
    unfinished = lines.pop() ?? "";
    for (const line of lines) onLine(line);
  });
  stream.on("end", () => unfinished && onLine(unfinished)).resume();
}

/** The stream's first line, which is left there to be read. Empty if the stream ends first. */
export function peekLine(stream: Readable): Promise<string> {
  return new Promise((resolve) => {
    let text = "";
    const take = (more: string): void => {
      text += more;
      if (!more.includes("\n")) return;
      stream.off("data", take).pause().unshift(text);
      resolve(text.slice(0, text.indexOf("\n")));
    };
    stream
      .setEncoding("utf8")
      .on("data", take)
      .once("end", () => resolve(""));
  });
}

/** The object on a line. Anything else is for the other side to complain about. */
export function objectOn(line: string): Record<string, unknown> | undefined {
  try {
    return line.trimStart().startsWith("{") ? JSON.parse(line) : undefined;
  } catch {
    return undefined;
  }
}

export function writeToEditor(line: string): void {
  writeFully(1, `${line}\n`);
}

export async function awaitLastOutput(stream: Readable | undefined): Promise<void> {
  if (stream && !stream.closed) await Promise.race([once(stream, "close"), sleep(LAST_OUTPUT_MS)]);
}

/** A message as Markdown, in which a colleague's words can make no link, image or HTML. */
export function asMarkdown(message: string): string {
  return message
    .split("\n")
    .map(printable)
    .join("\n")
    .replace(/[\\[<]/g, "\\$&");
}
