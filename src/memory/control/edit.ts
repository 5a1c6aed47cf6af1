// Correcting a remembered item in the user's own words.
import { TetherError } from "../../core/errors.ts";
import { redact } from "../../core/redaction.ts";
import { oneLine, shortId } from "../../core/text.ts";
import type { Database } from "../../store/sqlite.ts";
import { fingerprintOf, MOST_COMPARED, packBasis, unpackBasis } from "../recall/basis.ts";
import { type Item, ItemStore } from "../sqlite/item-store.ts";
import { MemoryStore } from "../sqlite/memory-store.ts";
import type { Memory } from "../synthesis/memory.ts";
import { findItem } from "./find-item.ts";

const MAX_TEXT_LENGTH = 2000;
const TITLE_LENGTH = 80;

/**
 * Replaces an item's text. A memory's old title may be what was wrong, so with none given the new text supplies one.
 */
export function editItem(
  database: Database,
  name: string,
  words: { text: string; title?: string },
  worktree: string,
): Item {
  const text = words.text.trim();
  if (text === "") throw new TetherError("the new text is empty. To remove it, use `tether mem forget`.");
  if (text.length > MAX_TEXT_LENGTH)
    throw new TetherError(`the new text has ${text.length} characters, and at most ${MAX_TEXT_LENGTH} fit.`);
  const title = oneLine(redact(words.title?.trim() || text), TITLE_LENGTH);
  const edit = (): Item => {
    const item = findItem(database, name);
    if (item.kind === "thread")
      throw new TetherError(`${shortId(item.id)} is a thread. Change it with \`tether thread\`.`);
    if (item.kind === "memory" || item.kind === "observation") {
      const memories = new MemoryStore(database);
      const memory = memories.get(item.id);
      memories.correct({ ...memory, commit: renewedBasis(memory, worktree) }, { title, text });
    } else {
      if (words.title !== undefined) throw new TetherError(`a ${item.kind} has no title. Leave --title out.`);
      new ItemStore(database).putNote({ ...item, text, updatedAt: Math.max(Date.now(), item.updatedAt + 1) });
    }
    return findItem(database, item.id);
  };
  return database.transaction(edit).immediate();
}

/** The basis of a corrected memory, which is true of the files as the user has them now. */
function renewedBasis(memory: Memory, worktree: string): string | null {
  const { commit, fingerprints: earlier = [] } = unpackBasis(memory.commit);
  const fingerprints = memory.files
    .slice(0, MOST_COMPARED)
    .map((file, index) => fingerprintOf(worktree, file) ?? earlier[index] ?? null);
  return packBasis({ commit, fingerprints });
}
