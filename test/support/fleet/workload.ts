// Made-up tasks in a made-up repository, of the size that real ones have on the wire.
import { compactGist } from "../../../src/intents/verdicts/gist.ts";

const FILES = 5000;
const WORDS = 4000;
const BLOB = "5f".repeat(20);

/** `contested` of the tasks also change one of `hotSymbols` symbols. No other symbol is in two tasks. */
export function tasksFrom(seed, { contested, hotSymbols }) {
  const random = seeded(seed);
  const below = (limit) => Math.floor(random() * limit);
  const some = (count, make) => [...new Set(Array.from({ length: count }, make))];
  // Some words are much commoner than others.
  const word = () => `word${Math.floor(WORDS * random() ** 2)}`;
  const file = (number = below(FILES)) => `src/package-${number % 100}/module-${number}.ts`;

  return (id) => {
    const claims = some(3, () => file()).map((path) => ({ action: "change", path, symbol: `work_${id}` }));
    const hot = random() < contested ? `hot${below(hotSymbols)}` : null;
    if (hot) claims.push({ action: "change", path: `src/core/${hot}.ts`, symbol: hot });
    const summary = some(8, word);
    const steps = some(4, () => some(10, word).join(" "));
    // Half the plans list their changes. The files of the rest are guessed, which makes the largest gists.
    const isListed = random() < 0.5;
    const guesses = some(isListed ? 0 : 17, () => file());
    const gist = compactGist({
      files: [
        ...claims.map(({ path, symbol }) => ({ path, weight: 1, claimed: true, symbols: [[symbol, 1]] })),
        ...guesses.map((path, rank) => ({ path, weight: 0.3 / (rank + 1), symbols: [[word(), 0.4]] })),
      ],
      summary,
      subject: summary.slice(1, 6),
      place: [],
      terms: [...new Set([...summary, ...some(16, word)])].map((term) => [term, 0.2]),
      newTypes: [],
      newThings: [],
      aim: "source",
      names: claims.map(({ symbol }) => symbol.slice(-6)),
      ...(isListed && { listed: id }),
    });
    const plan = { summary: summary.join(" "), steps };
    return { id, plan, claims, gists: [gist], hot, leavesWork: random() < 0.2 };
  };
}

/** The edit of its first file, and the report of it. */
export function editOf({ claims: [claim] }, worktree) {
  const edit = {
    ...{ worktree, path: claim.path, before: "/before", after: "/after", overwrites: false },
    claims: [{ ...claim, seen: true }],
    extent: { base: BLOB, result: BLOB, ranges: [[10, 14]] },
  };
  return { edit, write: { ...edit, kind: "announced", wrote: [], erased: [], brokenContracts: [] } };
}

/** Park and Miller's generator. */
export function seeded(seed) {
  let state = ((seed + 1) * 2_654_435_761) % 2_147_483_647;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}
