import { type Bag, MAX_COUNT } from "../bag.ts";
import type { TermId } from "../terms.ts";

/** A document's number and how often it has a term, in 32 bits. */
export type Posting = number;

const COUNT_BITS = Math.log2(MAX_COUNT + 1);

export function documentOf(posting: Posting): number {
  return posting >>> COUNT_BITS;
}

export function countOf(posting: Posting): number {
  return posting & MAX_COUNT;
}

/** An inverted index in memory: for each term, the numbered documents that have it. */
export class Postings {
  readonly lists = new Map<TermId, Posting[]>();

  add(document: number, { ids, counts }: Bag): void {
    for (let index = 0; index < ids.length; index++) {
      const id = ids[index] ?? 0;
      const posting = (document << COUNT_BITS) | (counts[index] ?? 1);
      const list = this.lists.get(id);
      if (list) list.push(posting);
      else this.lists.set(id, [posting]);
    }
  }

  of(id: TermId): readonly Posting[] {
    return this.lists.get(id) ?? [];
  }
}
