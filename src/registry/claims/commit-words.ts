import { memoizeByObject } from "../../core/memoize-by-object.ts";
import type { PastCommit } from "../indexing/git-history.ts";

const WORD = /[\p{L}\p{N}_$]+/gu;
const MAX_BODY_LENGTH = 300;
/** A word is a habit once this many commit messages have it, and this share of them all. */
const HABIT = { commits: 5, share: 0.01 };
/** The least share of those commits that must have changed a file, for the word to be a name for code in it. */
const MIN_SHARE_CHANGED = 0.5;

/** The words of a repository's commit messages, which show what its people mean by each. */
export class CommitWords {
  private readonly commitsWith = new Map<string, PastCommit[]>();
  private readonly habitFrom: number;

  static readonly of = memoizeByObject((commits: readonly PastCommit[]) => new CommitWords(commits));

  private constructor(commits: readonly PastCommit[]) {
    this.habitFrom = Math.max(HABIT.commits, HABIT.share * commits.length);
    for (const commit of commits) {
      for (const word of new Set(`${commit.summary} ${commit.body.slice(0, MAX_BODY_LENGTH)}`.match(WORD))) {
        const others = this.commitsWith.get(word);
        if (others) others.push(commit);
        else this.commitsWith.set(word, [commit]);
      }
    }
  }

  /** Whether commits often have this word, and mostly leave that file alone, as with the project's own name. */
  meansSomethingElse(word: string, path: string): boolean {
    const commits = this.commitsWith.get(word) ?? [];
    if (commits.length < this.habitFrom) return false;
    return commits.filter(({ files }) => files.includes(path)).length < MIN_SHARE_CHANGED * commits.length;
  }
}
