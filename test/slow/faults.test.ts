// When the machine fails under tether, it says what to do or recovers, and loses nothing.
import fs from "node:fs";
import { expect, test } from "vitest";
import { loadSqlite } from "../../src/store/sqlite.ts";
import {
  FILES,
  isGone,
  newSandbox,
  reaches,
  SIGN_IN,
  startColleague,
  startCommand,
} from "../support/acting.ts";
import { startBareAgent } from "../support/bare-agent.ts";
import { replaceMaster } from "../support/fake-master.ts";
import { act, latestSession, newHarness, scriptModel } from "../support/harness.ts";
import { ownMounts } from "../support/mounts.ts";
import { gate } from "../support/scripted-model.mjs";

const STATE = ".git/tether";
const WRAP = ["wrap", "--plan", "Create out.txt", "touch", "out.txt"];
const RUN = ["run", "Create notes.txt"];
const append = (line) => [act("edit append src/store.js", `${line}\n`)];
const DONE = [act("done Finished")];

/** A session that has made one edit, and makes another when `goOn` is called. */
async function runHalfWay(sandbox, options = {}) {
  const thinking = gate();
  await scriptModel(sandbox, [append("// one"), thinking.before(append("// two")), DONE]);
  const run = sandbox.start(["tether", "run", "Extend src/store.js"], options);
  await thinking.reached;
  return () => {
    thinking.open();
    return run.ended;
  };
}

function expectAdvice({ code, stderr }, exitCode, advice) {
  expect({ code, stderr }).toEqual({ code: exitCode, stderr: expect.stringMatching(advice) });
  expect(stderr).not.toMatch(/unexpected|^\s+at /m);
}

async function expectToResume(sandbox) {
  await scriptModel(sandbox, [append("// three"), DONE]);
  const { id } = (await sandbox.json(["list"])).find(({ agent }) => agent === "tether");
  expect(await sandbox.tether(["send", id])).toMatchObject({ code: 0 });
  expect((await sandbox.tether(["read", id])).stdout).toContain("// one");
  expect(await sandbox.json(["log", "--verify"])).toMatchObject({ ok: true });
}

test("with the database's disk full nothing changes, and all goes on once there is room", async () => {
  const sandbox = newSandbox();
  const disk = (await ownMounts(sandbox)).smallDisk(sandbox.path(STATE));
  const holder = await startColleague(sandbox);
  const waiter = startCommand(sandbox, SIGN_IN);
  const goOn = await runHalfWay(sandbox);
  await expect.poll(() => waiter.stderr).toContain("held by");

  disk.fill();
  const full = /disk is full.*Free some space/;
  expectAdvice(await goOn(), 5, full);
  // An index that cannot be written is deleted, which makes some room.
  await sandbox.tether(["concepts"]);
  disk.fill();
  const [wrap, run, list] = await Promise.all([WRAP, RUN, ["list"]].map((args) => sandbox.tether(args)));
  expectAdvice(wrap, 69, full);
  expectAdvice(run, 5, full);
  // It writes only if it is the first to notice that the session has died.
  if (list.code !== 0) expectAdvice(list, 69, full);
  await holder.finish();
  await expect
    .poll(() => waiter.stderr)
    .toMatch(/no hold can be lifted while a disk is full.*Free some space/);
  expect([sandbox.read("out.txt"), waiter.stdout]).toEqual([undefined, ""]);
  expect(sandbox.read("src/store.js")).not.toContain("// two");

  disk.free();
  expect(await waiter.finish()).toMatchObject({ code: 0, stdout: "started\n" });
  await expectToResume(sandbox);
});

test("a full scratch folder stops an edit, and full logs stop nothing", async () => {
  const sandbox = newSandbox();
  const mounts = await ownMounts(sandbox);
  mounts.smallDisk(sandbox.path(`${STATE}/logs`)).fill();
  const scratch = mounts.smallDisk(sandbox.env.XDG_RUNTIME_DIR);
  const goOn = await runHalfWay(sandbox);
  scratch.fill();
  expectAdvice(await goOn(), 5, /disk is full.*XDG_RUNTIME_DIR/);
  expect(sandbox.read("src/store.js")).not.toContain("// two");
  scratch.free();
  await expectToResume(sandbox);
});

test.each([STATE, `${STATE}/tether.db`])("nothing starts while %s is read-only", async (path) => {
  const { sandbox } = await newHarness([]);
  const mounts = await ownMounts(sandbox);
  await sandbox.tether(["mem", "pin", "colour", "green"]);
  const undo = mounts.makeReadOnly(sandbox.path(path));
  const [wrap, run] = await Promise.all([WRAP, RUN].map((args) => sandbox.tether(args)));
  expectAdvice(wrap, 69, /Make .git\/tether .* writable/);
  expectAdvice(run, 5, /Make .git\/tether .* writable/);
  expect(sandbox.read("out.txt")).toBeUndefined();

  undo();
  await sandbox.tether(["master", "stop"]);
  expect(await sandbox.tether(WRAP)).toMatchObject({ code: 0 });
  expect((await sandbox.tether(["mem", "search", "colour"])).stdout).toContain("green");
});

test("a database that is damaged in use stops the work, and moving it aside is enough", async () => {
  const sandbox = newSandbox();
  const goOn = await runHalfWay(sandbox);
  const { pid } = await sandbox.json(["master", "status"]);
  const path = sandbox.path(`${STATE}/tether.db`);
  // The change of schema makes every connection read the file again.
  new (loadSqlite())(path).exec("CREATE TABLE other (one); PRAGMA wal_checkpoint(TRUNCATE)").close();
  const damaged = fs.readFileSync(path).fill("damage", 4096);
  fs.writeFileSync(path, damaged, { flag: "r+" });

  const advice = /database is damaged.*Move it aside/;
  expectAdvice(await goOn(), 5, advice);
  for (const run of await Promise.all([WRAP, ["list"], ["log"]].map((args) => sandbox.tether(args))))
    expectAdvice(run, 69, advice);
  expect(sandbox.read("src/store.js")).not.toContain("// two");
  expect(fs.readFileSync(path).equals(damaged)).toBe(true);

  for (const suffix of ["", "-wal", "-shm"]) fs.renameSync(path + suffix, `${sandbox.root}/aside${suffix}`);
  await expect.poll(() => isGone(pid)).toBe(true);
  expect(await sandbox.tether(WRAP)).toMatchObject({ code: 0 });
});

test("a session outlives its socket and scratch folder, and a deleted address comes back", async () => {
  const sandbox = newSandbox();
  const goOn = await runHalfWay(sandbox);
  const { pid } = await sandbox.json(["master", "status"]);
  fs.rmSync(sandbox.env.XDG_RUNTIME_DIR, { recursive: true });
  expect(await goOn()).toMatchObject({ code: 0 });
  expect(sandbox.read("src/store.js")).toContain("// two");
  fs.rmSync(sandbox.path(`${STATE}/master.json`));
  expect(await sandbox.json(["status"])).toMatchObject({ master: { pid } });
});

test.each(["hello", "join"])("a master that dies as it is told %s is replaced", async (op) => {
  const sandbox = newSandbox();
  const { sockets, close } = await replaceMaster(sandbox, () => ({}));
  sockets.on("connection", (socket) =>
    socket.prependListener("message", (data) => JSON.parse(data).op === op && close()),
  );
  expect(await sandbox.tether(["status"])).toMatchObject({ code: 0, stderr: "" });
});

test.each([
  [9, 0, /^$/, ""],
  [10, 69, /unreachable: it hung up on one request 10 times/, undefined],
])("a plan whose master hangs up %i times exits %i", async (hangUps, code, said, written) => {
  const sandbox = newSandbox();
  const { sockets, close } = await replaceMaster(sandbox, ({ id }) => ({ id, result: null }));
  let plans = 0;
  sockets.on("connection", (socket) =>
    socket.prependListener("message", (data) => {
      if (JSON.parse(data).op !== "admit") return;
      // After the last, a real master takes over.
      if (++plans === hangUps) close();
      else socket.terminate();
    }),
  );
  const run = await sandbox.tether(WRAP);
  expect(run).toMatchObject({ code, stderr: expect.stringMatching(said) });
  expect(sandbox.read("out.txt")).toBe(written);
});

test("a session whose worktree is removed fails, and goes on once that is back", async () => {
  const sandbox = newSandbox();
  const cwd = sandbox.addWorktree("feature");
  const goOn = await runHalfWay(sandbox, { cwd });
  const shell = sandbox.start(
    ["sh", "-c", `read go; tether list; tether wrap --plan Go true; tether run Go`],
    {
      cwd,
      input: null,
    },
  );
  sandbox.git("worktree", "remove", "--force", cwd);
  shell.stdin.end();

  expectAdvice(await goOn(), 5, /worktree, .*feature, has been removed. Restore it/);
  expect(fs.existsSync(cwd)).toBe(false);
  const { stderr } = await shell.ended;
  expect(stderr).toMatch(/^(tether: the current folder has been removed. Change to.*\n){3}$/);
  sandbox.git("worktree", "add", cwd, "feature");
  await expectToResume(sandbox);
});

test.each([
  ["in a repository with no commits", (sandbox) => sandbox.git("init")],
  ["with no git installed, under an empty .git folder", uninstallGit],
])("commands and sessions are coordinated %s", async (_name, prepare) => {
  const { sandbox } = await newHarness([append("// one"), DONE], { git: false });
  fs.mkdirSync(`${sandbox.root}/.git`);
  prepare(sandbox);
  const holder = await startColleague(sandbox, { summary: "Expire", changes: ["src/store.js"] });
  const run = sandbox.start(["tether", "run", "Extend SessionStore in src/store.js"]);
  await expect.poll(() => run.stderr).toContain("held by");
  expect(sandbox.read("src/store.js")).toBe(FILES["src/store.js"]);
  await holder.finish();
  await run.ended;
  expect(await latestSession(sandbox)).toMatchObject({ state: "COMPLETED" });
  expect(sandbox.read("src/store.js")).toContain("// one");
});

test("a repository with no git installed is refused, and gets no second database", async () => {
  const sandbox = newSandbox();
  uninstallGit(sandbox);
  for (const run of await Promise.all([WRAP, RUN, ["list"]].map((args) => sandbox.tether(args))))
    expectAdvice(run, 1, /git cannot be run.*Install git/);
  expect(fs.existsSync(sandbox.path(".tether"))).toBe(false);
});

test("work that ends while git fails still counts, until git can say what became of it", async () => {
  const sandbox = newSandbox();
  const broken = `${sandbox.root}/broken`;
  sandbox.write(`${sandbox.bin}/git`, `#!/bin/sh\n[ ! -e ${broken} ] && exec /usr/bin/git "$@"\n`, 0o755);
  const agent = await startBareAgent(sandbox, "A");
  await agent.write("new.txt", "new\n");
  await reaches(sandbox, "A", { changed_files: ["new.txt"] });
  sandbox.write(broken, "");
  await agent.finish();
  fs.rmSync(broken);
  await reaches(sandbox, "A", "unmerged");
  sandbox.commit();
  await reaches(sandbox, "A", "merged");
});

function uninstallGit(sandbox) {
  for (const name of ["sh", "bash", "cat", "touch", "bwrap"])
    fs.symlinkSync(`/usr/bin/${name}`, `${sandbox.bin}/${name}`);
  sandbox.env.PATH = sandbox.bin;
}
