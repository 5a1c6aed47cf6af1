// Times the index and the matcher on a git repository made of copies of one tree.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { Language, Parser } from "web-tree-sitter";
import { contextOf, fail, importProduct, log, parseJsonLines, scratch, userPath } from "./match-product.mjs";

const USAGE = "usage: node bench/match-speed.mjs TREE PLANS.jsonl [COPIES]";

const [tree, plansFile] = process.argv.slice(2, 4).map(userPath);
const copies = Number(process.argv[4] ?? 1);
if (!plansFile || !(copies >= 1)) fail(USAGE);
const plans = parseJsonLines(fs.readFileSync(plansFile, "utf8"), plansFile);
const product = await importProduct([
  "system/installation.ts",
  "store/index-cache.ts",
  "registry/read-plan.ts",
  ...["grammars", "parser-thread"].map((name) => `registry/parsing/${name}.ts`),
  ...["catalog", "fact-finder", "indexer"].map((name) => `registry/indexing/${name}.ts`),
]);

const root = makeRepository();
const stalls = monitorEventLoopDelay();
const first = openIndexer();
stalls.enable();
const figures = { "first index, ms": await timed(() => first.indexer.refresh()) };
stalls.disable();
figures["longest stall, ms"] = stalls.max / 1e6;
const { index } = first.indexer;
const code = [...index.files.keys()].filter(product.grammarOf);
figures["nothing changed, ms"] = await median(code.slice(0, 21), () => first.indexer.refresh());
figures["one file changed, ms"] = await median(code.slice(0, 21), (path) => {
  fs.appendFileSync(join(root, path), "\n");
  return first.indexer.refresh();
});
const repository = { index, commits: [] };
figures["match a plan, ms"] = await median(plans, (plan) =>
  product.readPlan(plan, contextOf(root), repository),
);
figures["memory, MB"] = process.memoryUsage().rss / 2 ** 20;
await first.close();

const second = openIndexer();
figures["index from the cache, ms"] = await timed(() => second.indexer.refresh());
await second.close();
figures["bare parsing, ms"] = await timed(parseAll);
console.log(`${index.files.size} files`);
for (const [name, value] of Object.entries(figures)) console.log(`${name}: ${value.toFixed(1)}`);

/** Each copy's files differ by their trailing newlines, so that none is spared by its blob id. */
function makeRepository() {
  const folder = join(scratch, "repository");
  for (let copy = 0; copy < copies; copy++) {
    const target = join(folder, `copy${copy}`);
    fs.cpSync(tree, target, { recursive: true, filter: (path) => !path.endsWith("/.git") });
    for (const path of fs.readdirSync(target, { recursive: true }).map((each) => join(target, each))) {
      if (!fs.lstatSync(path).isFile()) continue;
      fs.appendFileSync(path, "\n".repeat(copy));
      // git rereads files that are as new as its index.
      fs.utimesSync(path, 1e9, 1e9);
    }
  }
  for (const args of [["init"], ["add", "--all"]])
    execFileSync("git", args, { cwd: folder, stdio: "ignore" });
  return folder;
}

function openIndexer() {
  const parser = new product.ParserThread(product.compiledFile("parser-worker.js"), log);
  const cache = new product.IndexCache(join(scratch, "index.db"), "", log);
  const indexer = new product.Indexer(root, new product.Catalog(), new product.FactFinder(cache, parser));
  return { indexer, close: () => parser.close().then(() => cache.close()) };
}

async function parseAll() {
  await Parser.init();
  const parsers = new Map();
  for (const path of code) {
    const grammar = product.grammarOf(path);
    if (!parsers.has(grammar)) {
      const file = product.dependencyFile(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`);
      parsers.set(grammar, new Parser().setLanguage(await Language.load(file)));
    }
    parsers
      .get(grammar)
      .parse(fs.readFileSync(join(root, path), "utf8"))
      .delete();
  }
}

async function median(items, action) {
  const times = [];
  for (const item of items) times.push(await timed(() => action(item)));
  return times.sort((a, b) => a - b)[times.length >> 1];
}

async function timed(action) {
  const started = performance.now();
  await action();
  return performance.now() - started;
}
