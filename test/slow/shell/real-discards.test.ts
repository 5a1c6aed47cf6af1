import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { reachesFile } from "../../../src/intents/discard.ts";
import { findDiscards } from "../../../src/session/shell/discards.ts";
import { DISCARDING, HARMLESS } from "../../unit/session/shell/discard-cases.ts";

/** Each of these files holds a line of somebody's work: its own path. */
const WORK = {
  committed: ["repo/done.js", "repo/src/done.js"],
  modified: [
    "repo/a.js",
    "repo/src/b.js",
    "repo/src/deep/c.js",
    "repo/app/[id].js",
    "repo/staged.js",
    "second/a.js",
  ],
  untracked: ["repo/new.js", "repo/src/new.js", "repo/fresh/new.js", "second/new.js"],
};
const addWork = (files) => files.map((file) => `echo '${file}' >> '../${file}'`).join("; ");
const SET_UP = `set -e; git config --global user.name Test; git config --global user.email test@example.com
  git init -qb main repo; cd repo; mkdir -p src/deep app fresh
  echo base | tee a.js done.js notes.txt src/b.js src/done.js src/deep/c.js 'app/[id].js'
  git add .; git commit -qm base; echo stashed >> notes.txt; git stash -q
  git worktree add -q ../second; git checkout -qb other; git checkout -q main
  ${addWork(WORK.committed)}; git commit -qam work
  ${addWork([...WORK.modified, ...WORK.untracked])}; git add staged.js`;
/** The copies have new inodes, which git would take for changes. */
const PUT_BACK = `set -e; rm -rf root; cp -a saved root
  for tree in repo second; do git -C root/$tree update-index -q --refresh; done`;

let scratch = "";
let root = "";

// The repository is built once, and put back in the same place for each command, as a worktree knows its path.
beforeAll(() => {
  scratch = realpathSync(mkdtempSync(join(tmpdir(), "tether-discards-")));
  root = join(scratch, "root");
  expect(run(`set -e; mkdir root; (cd root; ${SET_UP}); cp -a root saved`, scratch).status).toBe(0);
  return () => rmSync(scratch, { recursive: true, force: true });
});

test.each(Object.keys(DISCARDING))("all the work that %j takes was predicted", (source) => {
  const vanished = workTakenBy(source);
  const discards = findDiscards(source, join(root, "repo"));
  const isPredicted = ({ kind, file }) =>
    discards.some((discard) => {
      const isInCheckout = `${discard.folder}/`.startsWith(`${join(root, file.split("/")[0])}/`);
      return isInCheckout && discard.takes.includes(kind) && reachesFile(discard, join(root, file));
    });
  expect(vanished).not.toEqual([]);
  expect(vanished.filter((work) => !isPredicted(work))).toEqual([]);
});

test.each(HARMLESS)("%j takes no work", (source) => {
  expect(workTakenBy(source)).toEqual([]);
});

function workTakenBy(source) {
  expect(run(PUT_BACK, scratch).status).toBe(0);
  run(source, join(root, "repo"));

  const survives = (file) =>
    existsSync(join(root, file)) && readFileSync(join(root, file), "utf8").includes(file);
  const work = Object.entries(WORK).flatMap(([kind, files]) => files.map((file) => ({ kind, file })));
  return work.filter(({ file }) => !survives(file));
}

function run(script, cwd) {
  const env = { PATH: process.env.PATH, HOME: root, GIT_CONFIG_NOSYSTEM: "1" };
  return spawnSync("bash", ["-c", script], { cwd, env, stdio: "ignore", timeout: 30_000 });
}
