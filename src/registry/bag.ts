import type { TermId } from "./terms.ts";

/** Distinct terms in ascending order, and how often each occurs. */
export interface Bag {
  ids: Uint32Array;
  counts: Uint8Array;
}

export const MAX_COUNT = 255;

export function bagOf(terms: readonly TermId[]): Bag {
  const ids = new Uint32Array(terms).sort();
  const counts = new Uint8Array(ids.length);
  let size = 0;
  for (let start = 0, end = 0; start < ids.length; start = end) {
    const id = ids[start] ?? 0;
    while (ids[end] === id) end++;
    ids[size] = id;
    counts[size++] = Math.min(MAX_COUNT, end - start);
  }
  return { ids: ids.slice(0, size), counts: counts.slice(0, size) };
}

export function occurrencesOf({ ids, counts }: Bag, id: TermId): number {
  return counts[indexOf(ids, id)] ?? 0;
}

export function includesTerm(ascending: Uint32Array, id: TermId): boolean {
  return indexOf(ascending, id) !== -1;
}

function indexOf(ascending: Uint32Array, id: TermId): number {
  let low = 0;
  let high = ascending.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((ascending[middle] ?? 0) < id) low = middle + 1;
    else high = middle;
  }
  return ascending[low] === id ? low : -1;
}
