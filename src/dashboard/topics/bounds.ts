// The limits on how much of a list is sent to the page.
import type { PartialList } from "../views.ts";

export const MOST_ROWS = 200;
/** The most items of a list within a row, or within a detail. */
export const MOST_PARTS = 30;

export function first<T>(items: T[], most: number = MOST_ROWS): PartialList<T> {
  return { items: items.slice(0, most), hasMore: items.length > most };
}

export function last<T>(items: T[], most: number = MOST_ROWS): PartialList<T> {
  return { items: items.slice(-most), hasMore: items.length > most };
}

/** The first names of a long list, and then an item that says how many are left out. */
export function abridge(names: string[]): string[] {
  const more = names.length - MOST_PARTS;
  return more > 1 ? [...names.slice(0, MOST_PARTS), `and ${more} more`] : names;
}
