// Whether holds prevent conflicts: replays real commits as commands started at once, with tether and without.
// Usage: npm run bench:outcome -- FOLDER|HISTORY.jsonl [--base TREE] [--form commit|apply]
import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { FASTIFY } from "../test/support/sandbox.mjs";
import { replay } from "./outcome/replay.mjs";

const USAGE = "Usage: npm run bench:outcome -- FOLDER|HISTORY.jsonl [--base TREE] [--form commit|apply]";
const FORMS = { commit: "Apply and commit", apply: "Apply; commit afterwards" };
const WIDTHS = [26, 8, 8, 13, 17];

try {
  process.chdir(process.env.INIT_CWD ?? ".");
  const { files, tree, forms } = readArguments();
  for (const file of files) await compare(file, tree, forms);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}

function readArguments() {
  const options = { base: { type: "string", default: FASTIFY }, form: { type: "string" } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const forms = Object.keys(FORMS).filter((form) => form === (values.form ?? form));
  const files = positionals.flatMap(historiesAt);
  if (files.length === 0 || forms.length === 0) throw new Error(USAGE);
  return { files, tree: resolve(values.base), forms };
}

function historiesAt(path) {
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path).flatMap((name) => (name.endsWith(".jsonl") ? join(path, name) : []));
}

async function compare(file, tree, forms) {
  const history = readFileSync(file, "utf8").trim().split("\n").map(JSON.parse);
  console.log(`${basename(file)}: ${history.length} commands, started at once\n`);
  printRow("Commands", "tether", "Failed", "Conflicting", "Upstream's tree", "Time");
  for (const form of forms) {
    const commits = form === "commit";
    printOutcome(FORMS[form], "no", await replay(history, { tree }, { withTether: false, commits }));
    const outcome = await replay(history, { tree }, { withTether: true, commits });
    printOutcome(FORMS[form], "yes", outcome);
    if (outcome.afterSync) printOutcome("  and tether sync --all", "yes", outcome.afterSync);
    requireClean(outcome.afterSync ?? outcome);
  }
}

function requireClean({ failed, conflicting, isUpstream }) {
  const faults = [...failed, ...conflicting.map((branch) => `${branch} conflicts`)];
  for (const fault of faults) console.error(`    ${fault}`);
  if (faults.length > 0 || !isUpstream) process.exitCode = 1;
}

function printOutcome(commands, tether, { failed, conflicting, isUpstream, seconds }) {
  const time = `${seconds.toFixed(1)} s`;
  printRow(commands, tether, failed.length, conflicting.length, isUpstream ? "yes" : "no", time);
}

function printRow(...cells) {
  console.log(cells.map((cell, column) => String(cell).padEnd(WIDTHS[column] ?? 0)).join(""));
}
