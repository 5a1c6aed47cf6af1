// Whether work that starts at once ends on the base branch, and how soon, with tether and without.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { FASTIFY } from "../test/support/sandbox.mjs";
import { landBatch } from "./outcome/batch.mjs";
import { landHistory } from "./outcome/chain.mjs";
import { longestChain } from "./outcome/history.mjs";
import { timeReadyWorktree } from "./outcome/ready-worktree.mjs";
import { replay } from "./outcome/replay.mjs";

const BATCH = { count: 16, gateSeconds: 2 };
const WORK_SECONDS = 5;

const HISTORY_ROWS = {
  commit: (history, base) => compareReplays("apply and commit, then git merge", history, base, true),
  apply: (history, base) => compareReplays("only apply, then tether land --all or git", history, base, false),
  chain: compareChains,
};
const OTHER_ROWS = { green: compareGreenBatches, bad: compareBadBatches, worktree: compareWorktrees };
const ROWS = Object.keys({ ...HISTORY_ROWS, ...OTHER_ROWS });

const USAGE = `Usage: npm run bench:outcome -- [FOLDER|HISTORY.jsonl] [--base TREE] [--row ${ROWS.join("|")}]...
The rows ${Object.keys(HISTORY_ROWS).join(", ")} need a history. --bad N chooses the bad branch, from 1 to ${BATCH.count}.`;

try {
  process.chdir(process.env.INIT_CWD ?? ".");
  const { files, base, rows, bad } = readArguments();
  for (const file of files) {
    const history = readFileSync(file, "utf8").trim().split("\n").map(JSON.parse);
    console.log(`${basename(file)}: ${history.length} commands`);
    for (const row of rows) await HISTORY_ROWS[row]?.(history, base);
  }
  for (const row of rows) await OTHER_ROWS[row]?.(base, bad);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}

function readArguments() {
  const options = {
    base: { type: "string", default: FASTIFY },
    row: { type: "string", multiple: true },
    bad: { type: "string", default: "11" },
  };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const files = positionals.flatMap(historiesAt);
  const possible = positionals.length > 0 ? ROWS : Object.keys(OTHER_ROWS);
  const rows = values.row ?? possible;
  const bad = Number(values.bad);
  const isBranch = Number.isInteger(bad) && bad >= 1 && bad <= BATCH.count;
  if (files.length < positionals.length || !isBranch || !rows.every((row) => possible.includes(row)))
    throw new Error(USAGE);
  return { files, base: { tree: resolve(values.base) }, rows, bad };
}

function historiesAt(path) {
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path).flatMap((name) => (name.endsWith(".jsonl") ? join(path, name) : []));
}

async function compareReplays(title, history, base, commits) {
  const { tether } = await compare(
    `Started at once: ${title}`,
    (withTether) => replay(history, base, { withTether, commits }),
    (outcome) => `${describeReplay(outcome)}, ${outcome.conflicting.length} conflicting`,
  );
  requireClean(tether);
}

async function compareChains(history, base) {
  const { tether } = await compare(
    `Each takes ${WORK_SECONDS} s: at once with -w --land, or one at a time`,
    (withTether) => landHistory(history, base, { withTether, workSeconds: WORK_SECONDS }),
    describeReplay,
  );
  requireClean(tether);
  const chain = longestChain(history);
  const ratio = tether.seconds / (chain * WORK_SECONDS);
  printTarget(`${ratio.toFixed(2)} × the longest chain, of ${chain}`, "at most 1.5", ratio <= 1.5);
}

async function compareGreenBatches(base) {
  const { script, tether } = await compareBatches(`${BATCH.count} green branches`, base);
  const ratio = script.seconds / tether.seconds;
  printTarget(`${ratio.toFixed(1)} × as fast`, "at least 8, in one run", ratio >= 8 && tether.runs === 1);
}

async function compareBadBatches(base, bad) {
  const { tether } = await compareBatches(
    `${BATCH.count} branches, of which number ${bad} is bad`,
    base,
    bad,
  );
  printTarget(`${tether.runs} runs`, "at most 10", tether.runs <= 10);
}

async function compareBatches(title, base, bad) {
  const outcomes = await compare(
    `${title}, with a ${BATCH.gateSeconds} s gate`,
    (withTether) => landBatch(base, { ...BATCH, bad, withTether }),
    ({ missing, runs }) => `${BATCH.count - missing.length} landed, gate runs: ${runs}`,
  );
  const { missing } = outcomes.tether;
  if (String(missing) !== String(bad ?? ""))
    fail(`main lacks these branches: ${missing.join(", ") || "none"}`);
  return outcomes;
}

async function compareWorktrees() {
  console.log("\nA worktree of Fastify with its dependencies");
  const { tetherSeconds, byHandSeconds } = await timeReadyWorktree();
  printOutcome(false, byHandSeconds, "git worktree add, and a warm npm install");
  printOutcome(true, tetherSeconds, "wrap -w");
  const ratio = tetherSeconds / byHandSeconds;
  printTarget(`${ratio.toFixed(2)} of the time`, "at most 0.5", ratio <= 0.5);
}

/** Measures without tether and then with it, and prints a line for each. */
async function compare(title, measure, describe) {
  console.log(`\n${title}`);
  const outcomes = {};
  for (const withTether of [false, true]) {
    const outcome = await measure(withTether);
    printOutcome(withTether, outcome.seconds, describe(outcome));
    outcomes[withTether ? "tether" : "script"] = outcome;
  }
  return outcomes;
}

function describeReplay({ failed, isUpstream }) {
  return `${isUpstream ? "" : "not "}upstream's tree, ${failed.length} failed`;
}

function requireClean({ failed, conflicting = [], isUpstream }) {
  for (const fault of [...failed, ...conflicting.map((branch) => `${branch} conflicts`)]) fail(fault);
  if (!isUpstream) fail("the final tree is not upstream's");
}

/** A wrong outcome fails the benchmark. A missed target is only printed, as it depends on the machine. */
function fail(fault) {
  console.error(`    ${fault}`);
  process.exitCode = 1;
}

function printOutcome(withTether, seconds, words) {
  console.log(`  ${withTether ? "tether " : "without"} ${seconds.toFixed(1).padStart(6)} s  ${words}`);
}

function printTarget(figure, target, isMet) {
  console.log(`  ${figure}; the target is ${target}: ${isMet ? "met" : "MISSED"}`);
}
