import { TetherError } from "../core/errors.ts";
import { shortId } from "../core/text.ts";

/**
 * The SQL clauses that select by an id's prefix, which is bound twice. A range, unlike LIKE, uses the index and
 * gives `%` no meaning.
 */
export const STARTING_WITH = "WHERE id >= ? AND id < ? || '~' LIMIT 5";

/** The row whose id starts so, if any. Throws if several do. */
export function findByPrefix<T extends { id: string }>(
  written: string,
  plural: string,
  select: (clauses: string, ...parameters: string[]) => T[],
): T | undefined {
  const prefix = written.trim().toLowerCase();
  const found = prefix ? select(STARTING_WITH, prefix, prefix) : [];
  if (found.length <= 1) return found[0];
  const ids = found.map(({ id }) => shortId(id)).join(", ");
  throw new TetherError(`several ${plural} start with "${prefix}": ${ids}. Give more of the id.`);
}
