import { expect, onTestFinished, test, vi } from "vitest";
import { IntentIndex } from "../../../../src/intents/index/intent-index.ts";
import { IntentSet } from "../../../../src/intents/moves/intent-set.ts";
import { playMove } from "../../../../src/intents/moves/moves.ts";
import { randomMoves } from "../../../support/random-moves.ts";
import { memoryStore } from "../../../support/team.ts";

const CALLER = { name: "ci", origin: null, isAdmin: true };
const SEEDS = 12;
const MOVES = 200;

test("every move has the same answer, intents and log as with a scan of every intent and the whole queue", async () => {
  const { lookUp, all } = IntentIndex.prototype;
  const found = { indexed: 0, scanned: 0 };
  let way = "";
  const spy = vi.spyOn(IntentIndex.prototype, "lookUp");
  onTestFinished(() => spy.mockRestore());
  spy.mockImplementation(function (query) {
    const intents = way === "indexed" ? lookUp.call(this, query) : all.call(this);
    found[way] += intents.length;
    return intents;
  });

  const { put } = IntentSet.prototype;
  const putSpy = vi.spyOn(IntentSet.prototype, "put");
  onTestFinished(() => putSpy.mockRestore());
  putSpy.mockImplementation(function (...args) {
    put.apply(this, args);
    if (way === "scanned") for (const intent of this.index.all()) this.unserved.add(intent);
  });

  const said = new Set();
  for (let seed = 1; seed <= SEEDS; seed++) {
    const stores = { indexed: memoryStore(new IntentIndex(seed % 3)), scanned: memoryStore() };
    const next = randomMoves(seed);
    for (let turn = 0, last = null; turn < MOVES; turn++) {
      const { move, params } = next(stores.scanned.find, last);
      const outcomes = {};
      for (way of ["indexed", "scanned"]) {
        outcomes[way] = await playMove(stores[way], CALLER, move, params).then(
          ({ result, changed, entries }) => ({ result, changed, entries }),
          ({ message }) => ({ message }),
        );
      }
      const [indexed, scanned] = Object.values(outcomes).map((outcome) => JSON.stringify(outcome));
      if (indexed !== scanned) expect(outcomes.indexed, `seed ${seed}, ${move}`).toEqual(outcomes.scanned);
      for (const words of WORDS) if (indexed.includes(words)) said.add(words);
      last = { params, result: outcomes.indexed.result };
      vi.clearAllMocks();
    }
  }
  expect(WORDS.filter((words) => !said.has(words))).toEqual([]);
  expect(found.indexed).toBeLessThan(found.scanned / 2);
});

/** What the moves must have said between them, to have met in every way. */
const WORDS = [
  ...["would deadlock", '"queued"', "claims all of", "the concept", "also adds", "is likely to change"],
  ...["the shared stash", "changed the signature", "that conflict with this work", "needs a new plan"],
  ...["failed_gates", '"isInTree":true'],
];
