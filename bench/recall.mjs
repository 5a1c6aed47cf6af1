// How often the right memory comes back, how often none does when none should, and how quickly.
import fs from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { findMatches } from "../src/memory/recall/matching.ts";
import { queryOf } from "../src/memory/recall/query.ts";
import { rank } from "../src/memory/recall/ranking.ts";
import { RecallStore } from "../src/memory/sqlite/recall-store.ts";
import {
  anyOf,
  printTable,
  readLines,
  seeded,
  storeOf,
  textOf,
  wordsOf,
  workspaceOf,
} from "./recall-data.mjs";
import { measureSpeed } from "./recall-speed.mjs";

const USAGE = "usage: npm run bench:recall -- PATH_TO_CONFLICTS [--only fastify,eslint] [--memories 100000]";
const SMALL_STORES = 10;
/** No weight was fitted to it. It is left out of the pooled figures, and of the other repositories' prompts. */
const HELD_OUT = "npm";

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: {
    only: { type: "string", default: "fastify,eslint,webpack,npm" },
    memories: { type: "string", default: "100000" },
  },
});
const features = read("cooperbench.features");
const repositories = values.only.split(",").map((name) => {
  const history = read(`${name}.history`);
  return { name, history, plans: read(`${name}.plans`), workspace: workspaceOf(history) };
});
const fitted = repositories.filter(({ name }) => name !== HELD_OUT);
// This file runs from dist/bench.
const questions = readLines(new URL("../../bench/recall-questions.txt", import.meta.url));

const [found, silent, small] = [{}, {}, {}];
for (const repository of repositories) {
  const store = storeOf(repository.history, repository.workspace);
  found[repository.name] = await measureFinding(repository, store);
  silent[repository.name] = await measureSilence(repository, store);
  small[repository.name] = await measureSmallStores(repository);
}
printTable("A relevant memory is among the first five, of the prompts that have one", sharesOf(found));
printTable("An unrelated prompt gets nothing", sharesOf(silent));
printTable("With three memories", sharesOf(small));
if (Number(values.memories) > 0) await measureSpeed(fitted, questions, Number(values.memories));

function read(name) {
  const path = join(positionals[0] ?? "", "data", `${name}.jsonl`);
  if (positionals.length === 1 && fs.existsSync(path)) return readLines(path).map((line) => JSON.parse(line));
  console.error(positionals.length === 1 ? `There is no ${path}.\n${USAGE}` : USAGE);
  process.exit(2);
}

function sharesAFile(plan, commit) {
  return commit.files.some((file) => plan.files.includes(file));
}

/** Each measure is a list of trials, true or false. */
function note(trials, outcomes) {
  for (const [name, outcome] of Object.entries(outcomes)) trials[name] = [trials[name] ?? [], outcome].flat();
  return trials;
}

async function measureFinding({ history, plans }, store) {
  const trials = {};
  for (const plan of plans) {
    const prompt = textOf(plan);
    const isRelevant = (index) => sharesAFile(plan, history[index]);
    const hasOne = history.some((commit) => sharesAFile(plan, commit));
    note(trials, { "has one": hasOne });
    if (!hasOne) continue;
    const ranked = rank(findMatches(new RecallStore(store.database), queryOf(prompt)).matches).slice(0, 5);
    const sent = await store.sent(prompt);
    note(trials, {
      BM25: store.bm25("plain", anyOf(wordsOf(prompt))).some(isRelevant),
      "BM25, stems and paths": store.bm25("with_paths", anyOf(wordsOf(prompt))).some(isRelevant),
      ranking: ranked.some(({ note }) => isRelevant(Number(note.ref))),
      sent: sent.some(isRelevant),
      "sent notes that are relevant": sent.map(isRelevant),
    });
  }
  return trials;
}

async function measureSilence({ name }, store) {
  const sets = {
    CooperBench: features.map(textOf),
    "its titles alone": features.map(({ summary }) => summary),
    "other repositories": fitted.flatMap((other) => (other.name === name ? [] : other.plans.map(textOf))),
    "questions (model-labelled)": questions,
  };
  const trials = {};
  for (const [set, prompts] of Object.entries(sets)) {
    trials[set] = [];
    for (const prompt of prompts) trials[set].push((await store.sent(prompt)).length === 0);
  }
  return trials;
}

async function measureSmallStores(repository) {
  const pick = seeded(1);
  const trials = {};
  for (let count = 0; count < SMALL_STORES; count++) {
    const store = storeOf(
      [1, 2, 3].map(() => pick(repository.history)),
      repository.workspace,
    );
    note(trials, await measureSilence(repository, store));
    store.database.close();
  }
  return trials;
}

function sharesOf(byRepository) {
  const pooled = fitted.map(({ name }) => byRepository[name]).reduce(note, {});
  const share = (trials) =>
    `${(trials.filter(Boolean).length / trials.length).toFixed(3)} of ${trials.length}`;
  const row = (trials) =>
    Object.fromEntries(Object.entries(trials).map(([name, each]) => [name, share(each)]));
  return Object.fromEntries(
    Object.entries({ ...byRepository, pooled }).map(([name, each]) => [name, row(each)]),
  );
}
