import { printable, shortId, truncate } from "../core/text.ts";
import { titleRepeats } from "./recall/title.ts";
import type { Hit } from "./sqlite/note-store.ts";

const KEY_LENGTH = 80;

/** A hit as people and models read it, with the session and step to look up for more. */
export function hitLine({ kind, id, sessionId, step, key, text }: Hit): string {
  if (kind === "memory" || kind === "observation") {
    const title = titleRepeats(key, text) ? "" : `${truncate(key, KEY_LENGTH)}: `;
    return printable(`[${shortId(id)} ${kind}] ${title}${text}`);
  }
  const session = sessionId === null ? "project" : shortId(sessionId);
  if (kind === "pin") return printable(`[${session} pin] ${key} = ${text}`);
  const part = kind === "deliverable" ? "result" : `step ${step ?? "?"}`;
  return printable(`[${session} ${part}] ${truncate(key, KEY_LENGTH)}: ${text}`);
}
