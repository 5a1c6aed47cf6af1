// Scores the matcher on each repository of the plan-conflict data, with weights fitted to the others. It can also
// write the product's weights, which are fitted to all.
import fs from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import {
  contextOf,
  fail,
  importProduct,
  log,
  PROJECT,
  parseJsonLines,
  predictionsOf,
  readCommits,
  scratch,
  userPath,
} from "./match-product.mjs";
import { fitWeights } from "./match-regression.mjs";

const USAGE = `usage: node bench/match-fit.mjs BENCHMARK TREES [--write]
BENCHMARK holds score.mjs and data/, and TREES each unpacked <npm>@<version>. --write saves the weights.`;

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { write: { type: "boolean" } },
});
if (positionals.length !== 2) fail(USAGE);
const [benchmark, trees] = positionals.map(userPath);
const { pairsOf, score } = await import(pathToFileURL(join(benchmark, "score.mjs")).href);
const product = await importProduct([
  "intents/verdicts/plan-overlaps.ts",
  "intents/verdicts/likeness.ts",
  "registry/indexing/clone-index.ts",
  "registry/read-plan.ts",
  "registry/parsing/parser-pool.ts",
  ...["file-evidence", "symbol-evidence"].map((name) => `registry/matching/${name}.ts`),
]);
const parser = new product.ParserPool(join(scratch, "dist/parser-worker.js"), log);
const indexes = new product.CloneIndex({ path: join(scratch, "index.db"), extractor: "", parser, log });

const repositories = [];
for (const file of fs.readdirSync(join(benchmark, "data")).filter((name) => name.endsWith(".plans.jsonl")))
  repositories.push(await load(join(benchmark, "data", file)));
await parser.close();

const heldOut = new Map(
  repositories.map((one) => [one, fitTo(repositories.filter((other) => other !== one))]),
);
report("held out", (repository) => heldOut.get(repository));
report("held out, no history", (repository) => heldOut.get(repository), []);
if (values.write) write(fitTo(repositories));

async function load(plansFile) {
  const plans = parseJsonLines(fs.readFileSync(plansFile, "utf8"), plansFile);
  const name = `${plans[0].npm}@${plans[0].version}`;
  const context = contextOf(join(trees, name));
  const index = await indexes.use(context.worktree, (indexer) => indexer.refresh());
  const commits = readCommits(plansFile.replace(/\.plans\.jsonl$/, ".history.jsonl"));
  const repository = {
    name,
    plans,
    context,
    index,
    commits,
    examples: { file: [], symbol: [] },
  };
  for (const plan of plans) await addExamples(plan, repository);
  return repository;
}

async function addExamples({ summary, steps, files, ranges }, repository) {
  const { context, index, examples } = repository;
  const { claims } = product.readPlan({ summary, steps }, context, repository);
  const clues = product.matchInputsOf({ summary, steps }, claims, repository);
  const candidates = product.gatherFileEvidence(clues).filter(({ file }) => file.role === "source");
  examples.file.push(
    candidates.map(({ file, features }) => ({ features, isRight: files.includes(file.path) })),
  );

  for (const path of files.filter((each) => index.fileAt(each))) {
    const outline = await parser.parse(
      "outline",
      path,
      fs.readFileSync(join(context.worktree, path), "utf8"),
    );
    const changed = (ranges[path] ?? []).map(
      ([line]) =>
        outline.findLast(({ firstLine, lastLine }) => firstLine <= line && line <= lastLine)?.symbol,
    );
    const symbols = product.gatherSymbolEvidence(index.fileAt(path), clues);
    examples.symbol.push(
      symbols.map(({ symbol, features }) => ({ features, isRight: changed.includes(symbol) })),
    );
  }
}

function fitTo(some) {
  const fitted = (kind) =>
    fitWeights(some.flatMap(({ examples }) => examples[kind]).filter(({ length }) => length > 0));
  return { file: fitted("file"), symbol: fitted("symbol") };
}

function report(title, weightsFor, commitsInstead) {
  const results = repositories.map((repository) => {
    const { name, plans, context, index, commits } = repository;
    const seen = { index, commits: commitsInstead ?? commits };
    const read = ({ id, summary, steps }) => [
      id,
      product.readPlan({ summary, steps }, context, seen, weightsFor(repository)),
    ];
    const pairs = pairsOf(plans).map(({ a, b }) => ({ a: a.id, b: b.id }));
    const readings = new Map(plans.map(read));
    return { name, plans, predictions: predictionsOf(product, readings, pairs) };
  });
  const pooled = {
    name: "pooled",
    plans: results.flatMap(({ plans }) => plans),
    predictions: results.flatMap(({ predictions }) => predictions),
  };
  console.log(title);
  console.table(Object.fromEntries([...results, pooled].map((result) => [result.name, figuresOf(result)])));
}

function figuresOf({ plans, predictions }) {
  const { files, "pairs (file)": pairs, "holds (symbol)": holds } = score(plans, predictions);
  const figures = {
    "top-1": files.top1,
    "top-3": files.top3,
    "pair AP": pairs.ap,
    "recall at 5%": pairs.recallAt5,
    caught: holds.recall,
    "false holds": holds.falseHolds,
  };
  return Object.fromEntries(Object.entries(figures).map(([name, value]) => [name, Number(value.toFixed(4))]));
}

function write({ file, symbol }) {
  const fields = (each) =>
    Object.entries(each)
      .map(([name, weight]) => `    ${name}: ${weight},\n`)
      .join("");
  fs.writeFileSync(
    join(PROJECT, "src/registry/matching/weights.ts"),
    `// Written by bench/match-fit.mjs.
import type { Weights } from "./likely-files.ts";

export const WEIGHTS: Weights = {
  file: {
${fields(file)}  },
  symbol: {
${fields(symbol)}  },
};
`,
  );
}
