import type { IndexedFile, IndexField } from "../indexing/catalog.ts";
import type { FileRole } from "../indexing/file-roles.ts";
import type { WorktreeIndex } from "../indexing/worktree-index.ts";
import { termId } from "../terms.ts";
import { rarity, saturated } from "./scoring.ts";

export type Scores = Map<IndexedFile, number>;

/** BM25 over a worktree. A term's rarity is judged among the kind of file that the work is for. */
export class FileSearch {
  readonly index: WorktreeIndex;
  readonly role: FileRole;
  readonly total: number;
  private readonly meanLength: number;
  private readonly rarities = new Map<string, number>();

  constructor(index: WorktreeIndex, aim: FileRole) {
    this.index = index;
    const roles: FileRole[] = [aim, "source", "docs", "other"];
    this.role = roles.find((role) => index.totalsOf(role).files > 0) ?? aim;
    const { files, terms } = index.totalsOf(this.role);
    this.total = files;
    this.meanLength = terms / files || 1;
  }

  scores(field: IndexField, terms: string[], saturation?: number): Scores {
    const sums = new Float64Array(this.index.slots);
    const met: IndexedFile[] = [];
    for (const term of terms) {
      const weight = this.rarityOf(field, term);
      this.index.visit(field, termId(term), (file, count) => {
        const sum = sums[file.slot] ?? 0;
        // Every term is worth something.
        if (sum === 0) met.push(file);
        sums[file.slot] =
          sum + weight * saturated(count, field === "content" ? this.relativeLength(file) : 1, saturation);
      });
    }
    const scores: Scores = new Map();
    for (const file of met) scores.set(file, sums[file.slot] ?? 0);
    return scores;
  }

  /** The same scores by file, without the paths that are no longer in the index. */
  byFile(scores: Map<string, number>): Scores {
    const found: Scores = new Map();
    for (const [path, score] of scores) {
      const file = this.index.files.get(path);
      if (file) found.set(file, score);
    }
    return found;
  }

  rarityOf(field: IndexField, term: string): number {
    let found = this.rarities.get(field + term);
    if (found === undefined) {
      let matching = 0;
      this.index.visit(field, termId(term), ({ role }) => {
        if (role === this.role) matching++;
      });
      found = rarity(matching, this.total);
      this.rarities.set(field + term, found);
    }
    return found;
  }

  /** A term's rarity, from 0 if it is in every file to 1 if it is in none. */
  relativeRarity(term: string): number {
    return this.rarityOf("content", term) / rarity(0, this.total);
  }

  relativeLength(file: IndexedFile): number {
    return file.terms.ids.length / this.meanLength;
  }
}
