// Reads a token from the terminal or a pipe. It is never an argument, which other users and the shell's history would
// see.
import { createInterface } from "node:readline";
import { isatty } from "node:tty";
import { ExitCode, messageOf, TetherError } from "../../../core/errors.ts";
import { decodeText } from "../../files.ts";
import { tellUser, writeFully } from "../../stdio.ts";
import { parseToken } from "./tokens.ts";

// Long enough for `tether team token add` to reach its database, at the other end of the pipe.
const STDIN_TIMEOUT_MS = 10_000;
const MOST_BYTES = 4096;

export function canAsk(): boolean {
  return isatty(0);
}

/** Asks for a token, with echo off. Undefined for Enter or Ctrl-D. */
export async function askToken(question: string): Promise<string | undefined> {
  // With no output, readline edits the line and shows none of it.
  const lines = createInterface({ input: process.stdin, terminal: true, historySize: 0 });
  writeFully(2, question);
  const answer = await new Promise<string | null>((resolve) => {
    lines.once("line", resolve);
    lines.once("close", () => resolve(""));
    lines.once("SIGINT", () => resolve(null));
  });
  lines.close();
  writeFully(2, "\n");
  if (answer === null) throw new TetherError("interrupted; nothing was saved.", 130);
  return parseToken(answer, "what you entered");
}

/** The token on stdin. Undefined if stdin is empty, or stays open and silent. */
export async function pipedToken(): Promise<string | undefined> {
  const bytes = await readFirstLine();
  try {
    return parseToken(decodeText(bytes, "stdin"), "what came on stdin");
  } catch (error) {
    throw new TetherError(messageOf(error), ExitCode.refused);
  }
}

async function readFirstLine(): Promise<Buffer> {
  let bytes = Buffer.alloc(0);
  const timer = setTimeout(() => {
    if (bytes.length === 0) tellUser(`no token came on stdin in ${STDIN_TIMEOUT_MS / 1000} s.`);
    process.stdin.destroy();
  }, STDIN_TIMEOUT_MS);
  try {
    for await (const chunk of process.stdin) {
      bytes = Buffer.concat([bytes, chunk]);
      if (bytes.length > MOST_BYTES || /\w.*[\r\n]/.test(bytes.toString("latin1"))) break;
    }
  } catch {
    // It was given up on above, or cannot be read.
  }
  clearTimeout(timer);
  return bytes;
}
