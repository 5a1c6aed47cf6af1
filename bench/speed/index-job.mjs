// Times the index, or bare parsing, from the cold start of a process. Usage: index|parse REPO FOLDER
import fs from "node:fs";
import { join } from "node:path";
import { Language, Parser } from "web-tree-sitter";
import { openRegistry } from "../../src/registry/open-registry.ts";
import { grammarFile, grammarOf, isParsedCode, syntaxOf } from "../../src/registry/parsing/grammars.ts";
import { dependencyFile } from "../../src/system/installation.ts";
import { median, timed } from "./master-ground.mjs";
import { contextOf } from "./master-line.mjs";

const FILES_CHANGED = 15;
const [job, repo, folder] = process.argv.slice(2);
/** The files that `index` parsed, for `parse`. */
const listFile = join(folder, "parsed.json");
console.log(JSON.stringify(job === "index" ? await index() : await timed(parse)));

async function index() {
  const registry = openRegistry({ stateFolder: folder }, console);
  const first = await timed(() => registry.refresh(repo));
  const concepts = await registry.concepts(contextOf(repo));
  const parsed = [...new Set(concepts.flatMap(({ files }) => files))].filter(isParsedCode);
  fs.writeFileSync(listFile, JSON.stringify(parsed));
  const changes = [];
  for (let turn = 0; turn < FILES_CHANGED; turn++) {
    const path = parsed[Math.floor((turn * parsed.length) / FILES_CHANGED)];
    fs.appendFileSync(join(repo, path), "// Changed.\n");
    changes.push(await timed(() => registry.refresh(repo)));
  }
  await registry.close();
  return { first, changed: median(changes) };
}

async function parse() {
  await Parser.init({ locateFile: () => dependencyFile("web-tree-sitter/web-tree-sitter.wasm") });
  const parsers = new Map();
  for (const path of JSON.parse(fs.readFileSync(listFile, "utf8"))) {
    const source = fs.readFileSync(join(repo, path), "utf8");
    const grammar = grammarOf(syntaxOf(path), source);
    if (!grammar) continue;
    if (!parsers.has(grammar)) {
      const file = dependencyFile(grammarFile(grammar));
      parsers.set(grammar, new Parser().setLanguage(await Language.load(file)));
    }
    parsers.get(grammar).parse(source).delete();
  }
}
