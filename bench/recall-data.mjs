// Commit messages as memories and prompts, and stores that are filled with them.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { buildContext } from "../src/memory/recall/context.ts";
import { MemoryStore } from "../src/memory/sqlite/memory-store.ts";
import { openDatabase } from "../src/store/database.ts";

/** The default of `context_tokens`. */
const BUDGET = 1500;
const scratch = fs.mkdtempSync(join(tmpdir(), "tether-recall-"));
process.on("exit", () => fs.rmSync(scratch, { recursive: true, force: true }));

export const textOf = ({ summary, steps }) => [summary, ...steps].join("\n");
export const wordsOf = (text) => [...new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [])];
export const anyOf = (words) => words.map((word) => `"${word}"`).join(" OR ");

export function readLines(path) {
  return fs
    .readFileSync(path, "utf8")
    .split(/\r?\n/)
    .filter((line) => line.trim() !== "");
}

export function seeded(seed) {
  let state = seed;
  return (items) => {
    state = (state * 48271) % 2147483647;
    return items[state % items.length];
  };
}

/** A repository that has every file that these commits name. */
export function workspaceOf(commits) {
  const worktree = fs.mkdtempSync(join(scratch, "tree-"));
  for (const file of new Set(commits.flatMap(({ files }) => files))) {
    fs.mkdirSync(dirname(join(worktree, file)), { recursive: true });
    fs.writeFileSync(join(worktree, file), `// ${file}\n`.repeat(500));
  }
  const env = { PATH: process.env.PATH, HOME: scratch };
  const git = (...args) => execFileSync("git", args, { cwd: worktree, env, encoding: "utf8" }).trim();
  git("init", "-q", "-b", "main");
  git("add", ".");
  git("-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "-qm", "Start");
  return { worktree, stateFolder: join(worktree, ".git", "tether"), commit: git("rev-parse", "HEAD") };
}

/** A memory's id is its commit's place in the list. The table `plain` has the same text, and `with_paths` the files too. */
export function storeOf(commits, workspace, commit = null) {
  const database = openDatabase(join(scratch, `${randomUUID()}.db`));
  database.exec(`CREATE VIRTUAL TABLE plain USING fts5 (text);
    CREATE VIRTUAL TABLE with_paths USING fts5 (text, tokenize = 'porter')`);
  const memories = new MemoryStore(database);
  const [plain, withPaths] = ["plain", "with_paths"].map((table) =>
    database.prepare(`INSERT INTO ${table} (rowid, text) VALUES (?, ?)`),
  );
  const same = { layer: "memory", kind: "fact", commit, sessionId: null, traces: [], observations: [] };
  database.transaction(() => {
    for (const [index, each] of commits.entries()) {
      const { summary: title, steps, files } = each;
      memories.save({
        ...same,
        id: `${index}`,
        title,
        text: steps.join("\n"),
        files,
        createdAt: 0,
        updatedAt: 0,
      });
      plain.run(index, textOf(each));
      withPaths.run(index, [textOf(each), ...files].join("\n"));
    }
  })();
  return {
    database,
    bm25: (table, query) =>
      database
        .prepare(`SELECT rowid FROM ${table} WHERE ${table} MATCH ? ORDER BY rank LIMIT 5`)
        .pluck()
        .all(query),
    async sent(prompt) {
      const { items } = await buildContext({ database, workspace, prompt, budgetTokens: BUDGET });
      return items.map(({ ref }) => Number(ref));
    },
  };
}

export function printTable(title, rows) {
  console.log(`\n${title}`);
  console.table(rows);
}
