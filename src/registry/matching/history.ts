import { memoizeByObject } from "../../core/memoize-by-object.ts";
import { unique } from "../../core/text.ts";
import { bagOf } from "../bag.ts";
import type { PastCommit } from "../indexing/git-history.ts";
import { documentOf, Postings } from "../indexing/postings.ts";
import { termId } from "../terms.ts";
import { proseOf, subjectStems } from "./query.ts";
import { addTo, rarity, saturated } from "./scoring.ts";

/** The most files that a counted commit may have. A sweeping one says nothing of any one file. */
const MAX_FILES = 30;
const MAX_BODY_LENGTH = 300;
const HALF_LIFE_COMMITS = 100;
/** A short history is padded with this many commits, of which one changed each file. */
const UNSEEN_COMMITS = 10;

/** Which files change often, and which changed for work described in given words. */
export class CommitHistory {
  /** Commits to each path, the older counting for less. */
  readonly activity = new Map<string, number>();
  private readonly commits: { files: string[]; length: number }[] = [];
  private readonly postings = new Postings();
  private totalLength = 0;

  static readonly of = memoizeByObject(
    (newestFirst: readonly PastCommit[]) => new CommitHistory(newestFirst),
  );

  private constructor(newestFirst: readonly PastCommit[]) {
    for (const { summary, body, files } of newestFirst.filter(({ files }) => files.length <= MAX_FILES)) {
      const stems = unique(subjectStems(proseOf([summary, body.slice(0, MAX_BODY_LENGTH)])));
      for (const path of files) addTo(this.activity, path, 0.5 ** (this.commits.length / HALF_LIFE_COMMITS));
      this.postings.add(this.commits.length, bagOf(stems.map(termId)));
      this.commits.push({ files, length: stems.length });
      this.totalLength += stems.length;
    }
  }

  /** The share of recent commits that changed a path. */
  shareChanging(path: string): number {
    const decay = 0.5 ** (1 / HALF_LIFE_COMMITS);
    const all = (1 - decay ** this.commits.length) / (1 - decay);
    return ((this.activity.get(path) ?? 0) + 1) / (all + UNSEEN_COMMITS);
  }

  /** Scores each path by the commits to it that read alike. A few close ones count for more than many vague. */
  pathsChangedFor(stems: string[]): Map<string, number> {
    const likeness = new Map<number, number>();
    for (const stem of stems) {
      const matching = this.postings.of(termId(stem)).map(documentOf);
      const weight = rarity(matching.length, this.commits.length);
      for (const commit of matching) {
        const relativeLength = ((this.commits[commit]?.length ?? 0) * this.commits.length) / this.totalLength;
        addTo(likeness, commit, weight * saturated(1, relativeLength));
      }
    }
    const cubes = new Map<string, number>();
    for (const [commit, score] of likeness) {
      const files = this.commits[commit]?.files ?? [];
      for (const path of files) addTo(cubes, path, score ** 3 / Math.sqrt(files.length));
    }
    return new Map([...cubes].map(([path, cube]) => [path, Math.cbrt(cube)]));
  }
}
