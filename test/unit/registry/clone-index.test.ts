// The index as a cache: what survives a restart, and what is made anew.
import fs from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { CloneIndex } from "../../../src/registry/indexing/clone-index.ts";
import { countOf, documentOf } from "../../../src/registry/indexing/postings.ts";
import { FILES_PER_SEGMENT } from "../../../src/registry/indexing/stored-postings.ts";
import { factsOf } from "../../../src/registry/parsing/facts.ts";
import { loadSqlite } from "../../../src/store/sqlite.ts";
import { Sandbox } from "../../support/sandbox.mjs";
import { silentLog } from "./registry-in.ts";

/** A folder with a real index. Files are cut into terms in this thread, and each is one definition. */
function setUp(files = { "a.txt": "apple apple" }) {
  const sandbox = new Sandbox({ git: false, files });
  onTestFinished(() => sandbox.close());
  const parsed = [];
  const parser = {
    rest() {},
    async parse(_, path, source) {
      parsed.push(path);
      return factsOf(source, [
        { symbol: source.split(" ")[0], kind: "class", contract: "", firstRow: 0, lastRow: 0 },
      ]);
    },
  };
  const file = join(sandbox.root, "state/index.db");
  function open({ path = file, extractor = "1" } = {}) {
    const index = new CloneIndex({ path, extractor, parser, log: silentLog });
    sandbox.onClose(() => index.close());
    const ask = (question) => index.use(sandbox.repo, async (indexer) => question(await indexer.refresh()));
    /** How often each file has the word. */
    const find = (word) =>
      ask((tree) => {
        const postings = [...tree.postingsOf("content", `=${word}`)];
        return Object.fromEntries(postings.map((each) => [tree.file(documentOf(each)).path, countOf(each)]));
      });
    return { ask, find, close: () => index.close() };
  }
  return { sandbox, file, parsed, open };
}

async function findOnce(index, word = "apple") {
  return index.find(word).finally(index.close);
}

test("files are parsed again only once the extractor has changed", async () => {
  const { open, parsed } = setUp();
  for (const extractor of ["1", "1", "2"])
    expect(await findOnce(open({ extractor }))).toEqual({ "a.txt": 2 });
  expect(parsed).toEqual(["a.txt", "a.txt"]);
});

const running = (sql) => (file) => new (loadSqlite())(file).exec(sql).close();

test.each([
  ["is no database", (file) => fs.writeFileSync(file, "not a database".repeat(100))],
  ["is cut short", (file) => fs.truncateSync(file, 9000)],
  ["has garbage in its tables", (file) => fs.writeFileSync(file, fs.readFileSync(file).fill(7, 4096))],
  ["has garbage in a row", running("UPDATE facts SET words = x'0102'")],
  ["lacks a row", running("DELETE FROM facts")],
  [
    "is of the first release",
    running("PRAGMA user_version = 0; DROP TABLE files; CREATE TABLE entries (key)"),
  ],
])("an index that %s is made anew", async (_, damage) => {
  const { open, file, parsed } = setUp();
  await findOnce(open());
  damage(file);
  for (const _ of ["rebuilt", "kept"]) expect(await findOnce(open())).toEqual({ "a.txt": 2 });
  expect(parsed).toHaveLength(2);
});

test("damage that only a plan's reading meets costs that plan nothing", async () => {
  const { open, file } = setUp();
  await findOnce(open());
  running("UPDATE facts SET definitions = '['")(file);
  expect(await open().ask((tree) => tree.fileAt("a.txt").definitions)).toMatchObject([{ symbol: "apple" }]);
});

test("where no file can be written, it is kept in memory", async () => {
  const { sandbox, open } = setUp();
  expect(await findOnce(open({ path: sandbox.path("a.txt/index.db") }))).toEqual({ "a.txt": 2 });
});

test("words and names are found in full segments and in the last, and in what a killed master left", async () => {
  const count = FILES_PER_SEGMENT + 100;
  const wordsOf = (n) => (n % 1050 === 0 ? "pear ".repeat(1 + n / 1050) : "plum");
  const files = Object.fromEntries(
    Array.from({ length: count }, (_, n) => [`${10_000 + n}.txt`, wordsOf(n)]),
  );
  const { sandbox, open, file, parsed } = setUp(files);
  const expected = { "10000.txt": 1, "11050.txt": 2, "12100.txt": 3 };
  const index = open();
  expect(await index.find("pear")).toEqual(expected);

  const path = join(sandbox.root, "killed.db");
  for (const suffix of ["", "-wal"]) fs.copyFileSync(file + suffix, path + suffix);
  const next = open({ path });
  expect(await next.find("pear")).toEqual(expected);
  const sites = await next.ask((tree) => tree.sitesNamedLike("pears"));
  expect(sites.map(({ file }) => file.path)).toEqual(Object.keys(expected));
  expect(parsed).toHaveLength(4);
});

test("versions that no worktree has are dropped in time, and the rest are not parsed again", async () => {
  const { open, parsed } = setUp();
  const index = open();
  await index.ask(({ catalog }) => {
    for (let version = 0; version < 6000; version++) catalog.add("a.txt", `blob ${version}`);
  });
  expect(await index.find("apple")).toEqual({ "a.txt": 2 });
  expect(await index.ask(({ catalog }) => catalog.size)).toBe(1);
  expect(parsed).toEqual(["a.txt"]);
});
