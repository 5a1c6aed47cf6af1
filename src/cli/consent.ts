// Asking the user before something is changed.
import { createInterface } from "node:readline/promises";
import { isatty } from "node:tty";
import { TetherError } from "../core/errors.ts";

export function canAsk(): boolean {
  return isatty(0) && isatty(2);
}

/** Throws unless the user says yes. */
export async function requireConsent(): Promise<void> {
  if (!canAsk()) throw new TetherError("nothing was changed, as there is no terminal to ask in. Add --yes.");
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<string>((resolve) => terminal.once("close", () => resolve("")));
  const answer = await Promise.race([terminal.question("Go ahead? [y/N] ").catch(() => ""), closed]);
  terminal.close();
  if (!/^y(?:es)?$/i.test(answer.trim())) throw new TetherError("nothing was changed.");
}
