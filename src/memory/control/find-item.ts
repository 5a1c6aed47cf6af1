import { TetherError } from "../../core/errors.ts";
import { redact } from "../../core/redaction.ts";
import { shortId } from "../../core/text.ts";
import { type Item, ItemStore } from "../../store/item-store.ts";
import type { Database } from "../../store/sqlite.ts";

/** So that a mistyped key is not taken for the start of some id. */
const SHORTEST_PREFIX = 4;

/** By a project pin's whole key, or else by the start of an id. */
export function findItem(database: Database, name: string): Item {
  const items = new ItemStore(database);
  const pin = items.find("pin", redact(name.trim()));
  if (pin) return pin;
  const prefix = name.trim().toLowerCase();
  const [item, ...others] = prefix.length < SHORTEST_PREFIX ? [] : items.startingWith(prefix);
  if (!item)
    throw new TetherError(
      `nothing is remembered as "${name}". Give a pin's key, or at least ${SHORTEST_PREFIX} characters of an id from \`tether mem list\`.`,
    );
  if (others.length === 0) return item;
  const ids = [item, ...others].map(({ kind, id }) => `${kind} ${shortId(id)}`).join(", ");
  throw new TetherError(
    `several ids start with "${prefix}": ${ids}. Give more of the id; --json shows it whole.`,
  );
}
