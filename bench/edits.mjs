// Compares the edit verdict with `git merge`. Usage: npm run bench:edits [-- PAIRS [FIRST_SEED]]
import { judgeEditPairs, KINDS } from "../test/support/edit-pairs.ts";
import { FASTIFY, Sandbox } from "../test/support/sandbox.mjs";

const [count = 1000, firstSeed = 1] = process.argv.slice(2).map(Number);
const sandbox = new Sandbox({ tree: FASTIFY });
const pairs = [];
try {
  console.log(sandbox.git("--version").trim());
  for await (const pair of judgeEditPairs(sandbox, count, firstSeed)) {
    pairs.push(pair);
    if (pair.held !== pair.conflicts) console.log(`disagreement: ${JSON.stringify(pair)}`);
  }
} finally {
  await sandbox.close();
}

const tally = (some) => ({
  pairs: some.length,
  "git conflicts": some.filter(({ conflicts }) => conflicts).length,
  missed: some.filter(({ held, conflicts }) => conflicts && !held).length,
  "falsely held": some.filter(({ held, conflicts }) => held && !conflicts).length,
});
const byKind = KINDS.map((kind) => [kind, tally(pairs.filter((pair) => pair.kind === kind))]);
console.table({ ...Object.fromEntries(byKind), all: tally(pairs) });
process.exitCode = pairs.every(({ held, conflicts }) => held === conflicts) ? 0 : 1;
