import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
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

test.each(Object.keys(DISCARDING))("all the work that %j takes was predicted", (source) => {
  const { root, vanished } = runInDirtyRepository(source);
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
  expect(runInDirtyRepository(source).vanished).toEqual([]);
});

function runInDirtyRepository(source) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "tether-discards-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const env = { PATH: process.env.PATH, HOME: root, GIT_CONFIG_NOSYSTEM: "1" };
  const run = (script, cwd) =>
    spawnSync("bash", ["-c", script], { cwd, env, stdio: "ignore", timeout: 30_000 });
  expect(run(SET_UP, root).status).toBe(0);
  run(source, join(root, "repo"));

  const survives = (file) =>
    existsSync(join(root, file)) && readFileSync(join(root, file), "utf8").includes(file);
  const work = Object.entries(WORK).flatMap(([kind, files]) => files.map((file) => ({ kind, file })));
  return { root, vanished: work.filter(({ file }) => !survives(file)) };
}
