// The order of the matches. They vote for the files that the work is likely to be in, and the first few places
// are spread over those files, so that five notes on one file do not crowd out the only note on another.
import type { EffectCount, Recallable } from "../sqlite/recall-store.ts";

/** The share of a file's votes that is left once a note on it is ranked. */
const VOTES_LEFT = 0.3;

export interface Scored {
  note: Pick<Recallable, "id" | "files">;
  score: number;
  /** A factor on the score, below 1 for a note that has hurt. */
  effectWeight?: number;
}

/**
 * The weight of one effect, in halvings of a note's score. All inferred effects together weigh less than one piece
 * of feedback.
 */
const FEEDBACK_WEIGHT = 2;
const INFERRED_WEIGHT = 0.25;
const MOST_INFERRED = 1;

/** Orders the matches. The one with the best score always leads. */
export function rank<T extends Scored>(matches: readonly T[]): T[] {
  const votes = new Map<string | number, number>();
  // A note with no files is its own subject.
  const subjectsOf = ({ note }: T): (string | number)[] => (note.files.length > 0 ? note.files : [note.id]);
  const votesFor = (subject: string | number): number => votes.get(subject) ?? 0;
  for (const match of matches) {
    for (const subject of subjectsOf(match)) votes.set(subject, votesFor(subject) + match.score ** 2);
  }
  const ranked: T[] = [];
  const left = [...matches];
  const value = (match: T): number =>
    ranked.length === 0
      ? match.score
      : Math.sqrt(match.score) * subjectsOf(match).reduce((sum: number, each) => sum + votesFor(each), 0);
  while (left.length > 0) {
    const values = left.map((match) => value(match) * (match.effectWeight ?? 1));
    const [next] = left.splice(values.indexOf(Math.max(...values)), 1) as [T];
    for (const subject of subjectsOf(next)) votes.set(subject, votesFor(subject) * VOTES_LEFT);
    ranked.push(next);
  }
  return ranked;
}

/** What is left of a note's score after the times that it hurt: 1 at most, so that being shown earns nothing. */
export function effectWeightOf(effects: readonly EffectCount[]): number {
  const balance = (byUser: number): number =>
    effects
      .filter((each) => each.byUser === byUser)
      .reduce((sum, { effect, times }) => sum + (effect === "hurt" ? -times : times), 0);
  const inferred = Math.max(-MOST_INFERRED, Math.min(MOST_INFERRED, INFERRED_WEIGHT * balance(0)));
  return 2 ** Math.min(0, FEEDBACK_WEIGHT * balance(1) + inferred);
}
