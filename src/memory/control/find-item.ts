import { TetherError } from "../../core/errors.ts";
import { redact } from "../../core/redaction.ts";
import { shortId } from "../../core/text.ts";
import type { Database } from "../../store/sqlite.ts";
import type { StoredEvent } from "../episodes/event.ts";
import { EventStore } from "../sqlite/event-store.ts";
import { type Item, ItemStore } from "../sqlite/item-store.ts";

/** The shortest prefix of an id, so that a mistyped key is not taken for one. */
const SHORTEST_PREFIX = 4;

export function findItem(database: Database, name: string): Item {
  const item = itemWithId(database, name);
  if (item) return item;
  throw new TetherError(
    `nothing is remembered as "${name}". Give some of its words, a pin's key, or at least ${SHORTEST_PREFIX} characters of an id from \`tether mem list\`.`,
  );
}

/** Finds an item by a project pin's whole key, or else by the start of an id. */
export function itemWithId(database: Database, name: string): Item | undefined {
  const items = new ItemStore(database);
  const pin = items.find("pin", redact(name.trim()));
  if (pin) return pin;
  const prefix = name.trim().toLowerCase();
  const found = prefix.length < SHORTEST_PREFIX ? [] : items.startingWith(prefix);
  if (found.length > 1) throw ambiguity(prefix, found);
  return found[0];
}

/** Finds a trace by the start of its id. Nothing if an item goes by that name. */
export function findTrace(database: Database, name: string): StoredEvent | undefined {
  const items = new ItemStore(database);
  const prefix = name.trim().toLowerCase();
  if (prefix.length < SHORTEST_PREFIX) return undefined;
  if (items.find("pin", redact(name.trim())) || items.startingWith(prefix).length > 0) return undefined;
  const ids = items.tracesStartingWith(prefix);
  if (ids.length > 1)
    throw ambiguity(
      prefix,
      ids.map((id) => ({ kind: "trace", id })),
    );
  return new EventStore(database).get(ids)[0];
}

function ambiguity(prefix: string, found: { kind: string; id: string }[]): TetherError {
  const ids = found.map(({ kind, id }) => `${kind} ${shortId(id)}`).join(", ");
  return new TetherError(
    `several ids start with "${prefix}": ${ids}. Give more of the id; --json shows it whole.`,
  );
}
