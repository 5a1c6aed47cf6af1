import fs from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { listFiles } from "../../../src/registry/indexing/listing.ts";
import { COARSEST_TICK_MS, TreeStamps } from "../../../src/registry/indexing/tree-stamps.ts";
import { Sandbox } from "../../support/sandbox.mjs";
import { registryIn } from "./registry-in.ts";

let sandbox: Sandbox;
let worktree: string;
const at = (path) => join(worktree, path);
const write = (path, content = "x") => sandbox.write(at(path), content);

beforeAll(() => {
  sandbox = new Sandbox({ files: { "src/a.js": "function one() {}", ".gitignore": "/out/\n*.log\n" } });
  sandbox.git("config", "core.excludesFile", "~/ignored");
  worktree = sandbox.addWorktree("other");
  for (const path of ["out/built.js", "logs/a.log", ":odd/a.log", "untracked.js"]) write(path);
  write("private/.gitignore", "*");
  fs.mkdirSync(at("empty/deeper"), { recursive: true });
});
beforeEach(() => {
  vi.stubEnv("HOME", sandbox.home);
  vi.stubEnv("XDG_CONFIG_HOME", "");
});
afterAll(() => sandbox.close());

/** As if the files had been listed long after they were last written. */
async function stampsNow() {
  const stamps = await TreeStamps.take(
    worktree,
    await listFiles(worktree),
    Date.now() + 2 * COARSEST_TICK_MS,
  );
  expect(stamps.areUnchanged()).toBe(true);
  // The kernel's clock for files ticks every few milliseconds.
  await sleep(20);
  return stamps;
}

test.each([
  ["an untracked file is edited", () => write("untracked.js", "y")],
  ["a file is added", () => write("src/b.js")],
  ["a file is removed", () => fs.rmSync(at("src/b.js"))],
  ["a file is added deep in an empty folder", () => write("empty/deeper/c.js")],
  ["a file is added among ignored ones", () => write("logs/d.js")],
  ["a file is added in a folder named like a pathspec", () => write(":odd/e.js")],
  ["a folder stops ignoring itself", () => write("private/.gitignore", "")],
  ["an ignored file is staged", () => sandbox.git("-C", worktree, "add", "--force", "logs/a.log")],
  ["the clone's excludes change", () => sandbox.write(".git/info/exclude", "*.tmp")],
  ["the user's excludes change", () => sandbox.write(join(sandbox.home, "ignored"), "*.bak")],
  [
    "a file is edited and keeps its size and date",
    () => {
      const { atime, mtime } = fs.statSync(at("src/a.js"));
      fs.utimesSync(write("src/a.js", "function two() {}"), atime, mtime);
    },
  ],
])("the stamps no longer match when %s", async (_, change) => {
  const stamps = await stampsNow();
  change();
  expect(stamps.areUnchanged()).toBe(false);
});

test("they still match after a write in an ignored folder", async () => {
  const stamps = await stampsNow();
  write("out/more.js");
  expect(stamps.areUnchanged()).toBe(true);
});

test("none are taken of files that were written as they were listed", async () => {
  const listedAt = Date.now();
  write("src/a.js");
  expect(await TreeStamps.take(worktree, await listFiles(worktree), listedAt)).toBeUndefined();
});

test("files are not listed again while nothing changes, and a plan sees the next write", async () => {
  const registry = registryIn(sandbox);
  const take = vi.spyOn(TreeStamps, "take");
  await sleep(COARSEST_TICK_MS + 50);
  await registry.refresh(sandbox.repo);
  await expect.poll(() => take.mock.settledResults[0]?.value).toBeInstanceOf(TreeStamps);
  await registry.refresh(sandbox.repo);
  await sleep(20);
  // Every listing is followed by new stamps.
  expect(take).toHaveBeenCalledTimes(1);
  sandbox.write("src/late.js", "function lateOne() {}");
  expect((await registry.read("Rewrite lateOne")).claims).toMatchObject([{ path: "src/late.js" }]);
});
