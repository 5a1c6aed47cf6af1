// The remembered item that a name leads to: by its id or key, by the branch of its work, or by its own words.
import type { Records } from "../../harness/records.ts";
import { itemsWithWords, listItems } from "../../memory/control/browse.ts";
import { findItem, itemWithId } from "../../memory/control/find-item.ts";
import type { Item } from "../../memory/sqlite/item-store.ts";
import { RecallStore } from "../../memory/sqlite/recall-store.ts";
import { ThreadStore } from "../../memory/sqlite/thread-store.ts";
import { itemChoice, onlyOne } from "./choices.ts";
import { findMeaning } from "./meaning.ts";
import { threadsOf } from "./recorded.ts";

/** An id that names nothing must not find an item that only mentions it. */
const LIKE_AN_ID = /^(?=.*\d)[\da-f-]{6,}$/i;

export interface FoundItem {
  item: Item;
  /** Whether the name was its id or key. Any other is only likely to mean it. */
  isExact: boolean;
}

export async function itemNamed(records: Records, name: string): Promise<FoundItem> {
  const { database } = records;
  const found = itemWithId(database, name)
    ? undefined
    : await onlyOne(name, await candidatesFor(records, name), itemChoice);
  return { item: found ?? findItem(database, name), isExact: !found };
}

/** A memory stands for the observations that it was made of. */
async function candidatesFor(records: Records, name: string): Promise<Item[]> {
  const { database } = records;
  const byWords = LIKE_AN_ID.test(name) ? [] : itemsWithWords(database, name);
  const items = new Map([...(await itemsOfWork(records, name)), ...byWords].map((item) => [item.id, item]));
  const store = new RecallStore(database);
  return [...items.values()].filter(
    ({ kind, id }) => kind !== "observation" || !store.memoriesOf(id).some((memory) => items.has(memory)),
  );
}

async function itemsOfWork(records: Records, name: string): Promise<Item[]> {
  const meaning = await findMeaning(records, name, { kinds: [] });
  if (!meaning) return [];
  const threads = threadsOf(new ThreadStore(records.database), meaning).map(({ id }) => id);
  return listItems(records.database).filter(
    ({ id, session }) => threads.includes(id) || (session !== null && meaning.sessions.includes(session)),
  );
}
