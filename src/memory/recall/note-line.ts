// A note as an agent reads it. The prompt has no part in it, so one that was shown before is known again.

import { cutMiddle, listSome, truncate } from "../../core/text.ts";
import { withinTokens } from "../../core/tokens.ts";
import type { Recallable } from "../sqlite/recall-store.ts";
import { harmlessLine } from "./notes-block.ts";
import { titleRepeats } from "./title.ts";

const TEXT_TOKENS = 160;
const KEY_LENGTH = 120;
const FILES_NAMED = 4;
const FLAG = "[may be stale; ";

export function noteLine({ kind, key, text, files }: Recallable): string {
  // A pin is the user's own, and half of one may say the opposite.
  if (kind === "pin") return harmlessLine(`- ${key}: ${text}`);
  const title = truncate(key, KEY_LENGTH);
  const ownHeading = titleRepeats(key, text) ? "" : title;
  const heading = kind === "summary" ? `An earlier session, asked "${title}", said` : ownHeading;
  const body = withinTokens(cutMiddle(harmlessLine(text), 20 * TEXT_TOKENS, 1), TEXT_TOKENS);
  const about = files.length > 0 ? ` (${listSome(files, FILES_NAMED)})` : "";
  return harmlessLine(`- ${[heading, body].filter(Boolean).join(": ")}${about}`);
}

/** What follows the line of a note that may be stale. Empty for any other. */
export function staleFlag(gone: readonly string[], changed: readonly string[]): string {
  const facts = Object.entries({ gone, "changed since": changed })
    .filter(([, files]) => files.length > 0)
    .map(([fact, files]) => `${fact}: ${listSome(files, FILES_NAMED)}`);
  return facts.length > 0 ? ` ${harmlessLine(`${FLAG}${facts.join("; ")}]`)}` : "";
}

export function withoutFlag(line: string): string {
  const at = line.indexOf(` ${FLAG}`);
  return at === -1 ? line : line.slice(0, at);
}
