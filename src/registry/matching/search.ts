import type { FileId } from "../indexing/catalog.ts";
import { type FileRole, ROLES } from "../indexing/file-roles.ts";
import { countOf, documentOf } from "../indexing/postings.ts";
import type { IndexedFile, IndexField, WorktreeIndex } from "../indexing/worktree-index.ts";
import { bestBy, rarity, saturated } from "./scoring.ts";

export type Scores = Map<IndexedFile, number>;

/** Scores for what may be most of a repository's files, of which only the best are read. */
export interface Ranking {
  /** The files that have a score. */
  ids: FileId[];
  scoreOf(id: FileId): number;
}

interface TermMatches {
  postings: Uint32Array;
  rarity: number;
}

/** BM25 over a worktree. A term's rarity is judged among the kind of file that the work is for. */
export class FileSearch {
  readonly index: WorktreeIndex;
  readonly role: FileRole;
  readonly total: number;
  private readonly meanLength: number;
  private readonly matches = new Map<string, TermMatches>();

  constructor(index: WorktreeIndex, aim: FileRole) {
    this.index = index;
    const roles: FileRole[] = [aim, "source", "docs", "other"];
    this.role = roles.find((role) => index.totalsOf(role).files > 0) ?? aim;
    const { files, terms } = index.totalsOf(this.role);
    this.total = files;
    this.meanLength = terms / files || 1;
  }

  rank(field: IndexField, terms: string[], saturation?: number): Ranking {
    const sums = new Float64Array(this.index.catalog.size);
    const ids: FileId[] = [];
    for (const term of terms) {
      const { postings, rarity } = this.matchesOf(field, term);
      for (const posting of postings) {
        const id = documentOf(posting);
        const sum = sums[id] ?? 0;
        // Every term is worth something.
        if (sum === 0) ids.push(id);
        const length = field === "content" ? this.relativeLength(id) : 1;
        sums[id] = sum + rarity * saturated(countOf(posting), length, saturation);
      }
    }
    return { ids, scoreOf: (id) => sums[id] ?? 0 };
  }

  /** The same scores by file, without the paths that are no longer in the index. */
  rankPaths(scores: Map<string, number>): Ranking {
    const byFile = new Map<FileId, number>();
    for (const [path, score] of scores) {
      const id = this.index.idOf(path);
      if (id !== undefined) byFile.set(id, score);
    }
    return { ids: [...byFile.keys()], scoreOf: (id) => byFile.get(id) ?? 0 };
  }

  /** A ranking's best files of the role that the work is for, and then those of other roles. */
  leadersOf({ ids, scoreOf }: Ranking, counts: { aimedAt: number; others: number }): FileId[] {
    const [{ roles }, aim] = [this.index.catalog, ROLES.indexOf(this.role)];
    const [aimedAt, others]: [FileId[], FileId[]] = [[], []];
    for (const id of ids) (roles[id] === aim ? aimedAt : others).push(id);
    return [...bestBy(aimedAt, scoreOf, counts.aimedAt), ...bestBy(others, scoreOf, counts.others)];
  }

  rarityOf(field: IndexField, term: string): number {
    return this.matchesOf(field, term).rarity;
  }

  /** A term's rarity, from 0 if it is in every file to 1 if it is in none. A few files say nothing of that. */
  relativeRarity(term: string): number {
    return this.index.isWhole ? this.rarityOf("content", term) / rarity(0, this.total) : 1;
  }

  relativeLength(id: FileId): number {
    return (this.index.catalog.lengths[id] ?? 0) / this.meanLength;
  }

  private matchesOf(field: IndexField, term: string): TermMatches {
    let found = this.matches.get(field + term);
    if (!found) {
      const postings = this.index.postingsOf(field, term);
      found = { postings, rarity: rarity(this.index.countWithRole(postings, this.role), this.total) };
      this.matches.set(field + term, found);
    }
    return found;
  }
}
