import type { Database } from "../../store/sqlite.ts";
import { MemoryStore } from "../sqlite/memory-store.ts";
import { NoteStore } from "../sqlite/note-store.ts";
import type { Memory } from "./memory.ts";

const MOST_RELATED = 8;

type Worded = Pick<Memory, "title" | "text">;

/** The stored memories of a layer that resemble this wording, the closest first. */
export function relatedTo(database: Database, content: Worded, layer: Memory["layer"]): Memory[] {
  const memories = new MemoryStore(database);
  return new NoteStore(database)
    .search(wordingOf(content), { project: true, kinds: [layer], limit: MOST_RELATED })
    .flatMap(({ id }) => memories.find(id) ?? []);
}

export function wordingOf({ title, text }: Worded): string {
  return `${title}\n${text}`;
}
