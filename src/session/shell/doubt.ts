import { oneLine, printable, withoutInvisibles } from "../../core/text.ts";
import type { Argument } from "./argument.ts";

const QUOTED_LENGTH = 80;

/** Why a command was not taken for a read. */
export interface Doubt {
  /** A clause for a model, such as "it redirects output to `out.txt`". */
  reason: string;
  /** The command certainly tries to change something, and is not merely unproven. */
  writes: boolean;
}

export function unproven(reason: string): Doubt {
  return { reason, writes: false };
}

/** Source text as a short, printable code span. */
export function quote(text: string): string {
  return `\`${oneLine(printable(withoutInvisibles(text)), QUOTED_LENGTH)}\``;
}

export function quoteCommand(words: readonly Argument[]): string {
  return quote(words.map(({ text }) => text ?? "").join(" "));
}
