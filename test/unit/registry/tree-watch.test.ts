// A listing that is only renewed where the watch says must stay equal to a whole one.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { containsPath } from "../../../src/core/paths.ts";
import { COARSEST_TICK_MS } from "../../../src/registry/indexing/file-loader.ts";
import { listFiles } from "../../../src/registry/indexing/listing.ts";
import { TreeWatch } from "../../../src/registry/indexing/tree-watch.ts";
import { Sandbox } from "../../support/sandbox.mjs";
import { silentLog } from "./registry-in.ts";

let sandbox: Sandbox;
let worktree: string;
let watch: TreeWatch;
const known = new Map();
const at = (path) => join(worktree, path);
const write = (path, content = "x") => sandbox.write(at(path), content);
const gitThere = (...args) => sandbox.git("-C", worktree, ...args);

beforeAll(() => {
  sandbox = new Sandbox({ files: { "src/a.js": "function one() {}", ".gitignore": "/out/\n*.log\n" } });
  sandbox.git("config", "core.excludesFile", "~/ignored");
  worktree = sandbox.addWorktree("other");
  for (const path of ["out/built.js", "logs/a.log", ":odd/a.log", "untracked.js", "private/deep/a.js"])
    write(path);
  write("private/.gitignore", "*");
  fs.mkdirSync(at("empty/deeper"), { recursive: true });
  watch = new TreeWatch(worktree, silentLog);
});
beforeEach(() => {
  vi.stubEnv("HOME", sandbox.home);
  vi.stubEnv("XDG_CONFIG_HOME", "");
  // As if git's own files had been written long ago.
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 100 * COARSEST_TICK_MS });
});
afterEach(() => vi.useRealTimers());
afterAll(() => {
  watch.close();
  return sandbox.close();
});

/** The paths that the watch had listed again. */
async function follow() {
  let listed = [];
  await watch.follow(async (paths) => {
    listed = paths;
    const listing = await listFiles(worktree, paths);
    for (const path of known.keys()) if (paths.some((each) => containsPath(each, path))) known.delete(path);
    for (const [path, blob] of listing) known.set(path, blob);
    return listing;
  });
  return listed;
}

test.each([
  ["nothing was listed yet", () => {}, ["."]],
  ["nothing changes", () => {}, []],
  ["an ignored folder is written in", () => write("out/more.js"), []],
  ["a tracked file is edited", () => write("src/a.js", "function two() {}"), ["src/a.js"]],
  ["an untracked file is edited", () => write("untracked.js", "y"), ["untracked.js"]],
  ["a file is added", () => write("src/b.js"), ["src/b.js"]],
  ["a file is removed", () => fs.rmSync(at("src/b.js")), ["src/b.js"]],
  ["a file is added deep in an empty folder", () => write("empty/deeper/c.js"), ["empty/deeper/c.js"]],
  ["a file is added among ignored ones", () => write("logs/d.js"), ["logs/d.js"]],
  ["a file is named like a pathspec", () => write(":odd/*.js"), [":odd/*.js"]],
  ["folders are added", () => write("new/deep/f.js"), ["new"]],
  ["those are written in", () => write("new/deep/g.js"), ["new/deep/g.js"]],
  ["they are renamed", () => fs.renameSync(at("new"), at("moved")), ["new", "moved", "new/new"]],
  ["they are written in again", () => write("moved/deep/h.js"), ["moved/deep/h.js"]],
  ["one becomes a repository", () => gitThere("init", "moved"), ["."]],
  ["that is written in", () => write("moved/i.js"), ["moved/i.js"]],
  ["a folder stops ignoring itself", () => write("private/.gitignore", ""), ["."]],
  ["that one is written in", () => write("private/deep/j.js"), ["private/deep/j.js"]],
  ["an ignored file is staged", () => gitThere("add", "--force", "out/built.js"), ["."]],
  ["its folder has just been watched", () => {}, ["out"]],
  ["it is edited", () => write("out/built.js", "y"), ["out/built.js"]],
  ["the clone's excludes change", () => sandbox.write(".git/info/exclude", "untracked.js"), ["."]],
  ["the user's excludes change", () => sandbox.write(join(sandbox.home, "ignored"), "d.js"), ["."]],
  [
    "the worktree is made again",
    () => {
      sandbox.git("worktree", "remove", "--force", worktree);
      sandbox.git("worktree", "add", worktree, "other");
    },
    ["."],
  ],
  ["the new one is written in", () => write("src/k.js"), ["src/k.js"]],
  [
    "the kernel's queue is full of another folder's events",
    async () => {
      const other = new TreeWatch(sandbox.repo, silentLog);
      await other.follow(async () => new Map());
      const most = Number(fs.readFileSync("/proc/sys/fs/inotify/max_queued_events"));
      for (let n = 0; n <= most; n++) fs.utimesSync(sandbox.path(n % 2 ? ".gitignore" : "src/a.js"), n, n);
      write("src/lost.js");
      sandbox.onClose(() => other.close());
    },
    ["."],
  ],
])("when %s", async (_, change, listed) => {
  await change();
  expect(await follow()).toEqual(listed);
  expect(known).toEqual(await listFiles(worktree, ["."]));
});

test("what a failed listing was to cover is listed again", async () => {
  write("src/l.js");
  await expect(watch.follow(() => Promise.reject(new Error("failed")))).rejects.toThrow("failed");
  await follow();
  expect(known.has("src/l.js")).toBe(true);
});

test("on a network's file system, everything is listed each time", async () => {
  const statfs = vi.spyOn(fs, "statfsSync").mockReturnValue({ type: 0x6969 });
  syncBuiltinESMExports();
  watch.close();
  watch = new TreeWatch(worktree, silentLog);
  const listed = [await follow(), await follow()];
  statfs.mockRestore();
  syncBuiltinESMExports();
  expect(listed).toEqual([["."], ["."]]);
});
