// The arithmetic that the rankings share.

export type Features<Name extends string> = Record<Name, number>;

const SATURATION = 2;
const LENGTH_BIAS = 0.65;

/** BM25's measure of how telling a term is that `matching` of `total` documents have. */
export function rarity(matching: number, total: number): number {
  return Math.log(1 + (total - matching + 0.5) / (matching + 0.5));
}

/** BM25's worth, below 1, of `count` occurrences in a document `relativeLength` times as long as the mean. */
export function saturated(count: number, relativeLength: number, saturation = SATURATION): number {
  return count / (count + saturation * (1 - LENGTH_BIAS + LENGTH_BIAS * relativeLength));
}

export function weigh<Name extends string>(
  features: Features<Name>,
  weights: NoInfer<Features<Name>>,
): number {
  let score = 0;
  for (const name in features) score += features[name] * weights[name];
  return score;
}

/** Turns scores into chances. `noneOfThem` is the score of the answer being something else. */
export function chancesOf(scores: number[], noneOfThem: number): number[] {
  const highest = scores.reduce((a, b) => Math.max(a, b), noneOfThem);
  const odds = scores.map((score) => Math.exp(score - highest));
  const total = sum(odds) + Math.exp(noneOfThem - highest);
  return odds.map((each) => each / total);
}

export function addTo<Key>(scores: Map<Key, number>, key: Key, amount: number): void {
  scores.set(key, (scores.get(key) ?? 0) + amount);
}

/** The `count` highest scores, best first, and of equals the earlier. */
export function best<Key>(scores: Iterable<[Key, number]>, count: number): [Key, number][] {
  return bestBy(scores, ([, score]) => score, count);
}

export function bestBy<Item>(items: Iterable<Item>, scoreOf: (item: Item) => number, count: number): Item[] {
  const leaders: { item: Item; score: number }[] = [];
  for (const item of items) {
    const score = scoreOf(item);
    let rank = leaders.length;
    while (rank > 0 && (leaders[rank - 1]?.score ?? 0) < score) rank--;
    if (rank === count) continue;
    leaders.splice(rank, 0, { item, score });
    if (leaders.length > count) leaders.pop();
  }
  return leaders.map(({ item }) => item);
}

export function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
}
