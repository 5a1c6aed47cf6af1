// Runs the product's matcher on one tree, for the plan-conflict scorer.
import fs from "node:fs";
import { text } from "node:stream/consumers";
import {
  contextOf,
  fail,
  importProduct,
  log,
  parseJsonLines,
  predictionsOf,
  readCommits,
  scratch,
  userPath,
} from "./match-product.mjs";

const USAGE = "usage: npm run -s bench:match -- TREE [HISTORY.jsonl] < inputs > predictions";

const [tree, historyFile, ...extra] = process.argv.slice(2).map(userPath);
if (!tree || extra.length > 0 || !fs.statSync(tree).isDirectory()) fail(USAGE);
// Never the tree's own log, which could hold the very commits that are being predicted.
const commits = historyFile ? readCommits(historyFile) : [];
const inputs = parseJsonLines(await text(process.stdin), "the input");

const product = await importProduct([
  "registry/open-registry.ts",
  "intents/verdicts/plan-overlaps.ts",
  "intents/verdicts/likeness.ts",
]);
const registry = product.openRegistry({ stateFolder: scratch }, log, () => async () => commits);
const readings = new Map();
for (const { id, summary, steps = [] } of inputs.filter((line) => "id" in line)) {
  if (typeof summary !== "string" || !Array.isArray(steps))
    fail(`the plan ${id} needs a summary and a list of steps.`);
  readings.set(id, await registry.read({ summary, steps }, contextOf(tree)));
}
await registry.close();

const pairs = inputs.filter((line) => "a" in line);
for (const prediction of predictionsOf(product, readings, pairs)) console.log(JSON.stringify(prediction));
