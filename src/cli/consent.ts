// Asking the user before something is changed.
import { createInterface } from "node:readline/promises";
import { isatty } from "node:tty";
import { TetherError } from "../core/errors.ts";
import { writeFully } from "../system/stdio.ts";

export function canAsk(): boolean {
  return isatty(0) && isatty(2);
}

/** Throws unless the user says yes. */
export async function requireConsent(): Promise<void> {
  if (!canAsk()) throw new TetherError("nothing was changed, as there is no terminal to ask in. Add --yes.");
  if (!/^y(?:es)?$/i.test(await ask("Go ahead? [y/N] "))) throw new TetherError("nothing was changed.");
}

/** The user's answer, which is empty if they end their input or press Ctrl-C. */
export async function ask(question: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<null>((resolve) => terminal.once("close", () => resolve(null)));
  const answer = await Promise.race([terminal.question(question).catch(() => null), closed]);
  terminal.close();
  if (answer === null) writeFully(2, "\n");
  return answer?.trim() ?? "";
}
