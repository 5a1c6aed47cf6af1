// The master as a process: one to a clone, and losing nothing when it dies.
import { once } from "node:events";
import fs from "node:fs";
import { connect } from "node:net";
import { describe, expect, test } from "vitest";
import { WebSocket } from "ws";
import { PROTOCOL } from "../../src/protocol/opening.ts";
import { MAX_FRAME_BYTES } from "../../src/protocol/operations.ts";
import { loadSqlite } from "../../src/store/sqlite.ts";
import {
  intents,
  isGone,
  newSandbox,
  reaches,
  SIGN_IN,
  STORE,
  startClaude,
  startColleague,
  startCommand,
  startTui,
  write,
} from "../support/acting.ts";
import { replaceMaster } from "../support/fake-master.ts";
import { statePlan } from "../support/scripted-model.mjs";

const DATABASE = ".git/tether/tether.db";
const addressOf = (sandbox) => JSON.parse(sandbox.read(".git/tether/master.json"));

test("ten commands that race from worktrees, a subfolder, a symlink and another home reach one master", async () => {
  const sandbox = newSandbox();
  fs.symlinkSync(sandbox.repo, `${sandbox.root}/link`);
  const places = [
    { cwd: sandbox.repo },
    { cwd: sandbox.addWorktree("side") },
    { cwd: sandbox.path("src") },
    { cwd: `${sandbox.root}/link` },
    { env: { HOME: `${sandbox.root}/tmp`, XDG_RUNTIME_DIR: `${sandbox.root}/other-run` } },
  ];
  const answers = await Promise.all([...places, ...places].map((place) => sandbox.json(["status"], place)));
  expect(new Set(answers.map(({ master }) => master.pid)).size).toBe(1);
  expect(sandbox.read(".git/tether/logs/master.log").match(/listening/g)).toHaveLength(1);
  expect(sandbox.git("status", "--porcelain")).toBe("");
  expect(fs.realpathSync(`${sandbox.root}/side/.tether/tether.db`)).toBe(sandbox.path(DATABASE));
});

test("its files are private to the user, and survive git clean", async () => {
  const sandbox = newSandbox();
  await (await startColleague(sandbox)).finish();
  const folder = sandbox.path(".git/tether");
  const paths = [
    folder,
    addressOf(sandbox).socketPath,
    ...fs.readdirSync(folder, { recursive: true }).map((name) => `${folder}/${name}`),
  ];
  expect(paths.filter((path) => fs.statSync(path).mode & 0o077)).toEqual([]);
  sandbox.git("clean", "-fdx");
  expect(await intents(sandbox)).toHaveLength(1);
});

test("outside git, the database is a plain file that subfolders share", async () => {
  const sandbox = newSandbox({ git: false });
  await startColleague(sandbox);
  expect(fs.lstatSync(sandbox.path(".tether/tether.db")).isFile()).toBe(true);
  const check = await sandbox.json(["check", "--plan", "Rewrite signIn()"], { cwd: sandbox.path("src") });
  expect(check).toMatchObject({ verdict: "hold", concepts: ["src/auth.js#signIn"] });
});

test("start, status, run and stop", async () => {
  const sandbox = newSandbox();
  expect(await sandbox.tether(["master", "status"])).toMatchObject({
    code: 69,
    stdout: expect.stringContaining("No master"),
  });
  const { pid } = await sandbox.json(["master", "start"]);
  expect(await sandbox.json(["master", "start"])).toMatchObject({ running: true, pid });
  expect(await sandbox.tether(["master", "run"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("already has a master"),
  });
  await sandbox.tether(["master", "stop"]);
  expect(isGone(pid)).toBe(true);

  const foreground = sandbox.start(["tether", "master", "run"]);
  await expect.poll(() => foreground.stdout).toContain("listening");
  expect(await sandbox.json(["master", "status"])).toMatchObject({ pid: foreground.pid });
  foreground.kill("SIGINT");
  expect(await foreground.ended).toMatchObject({ code: 0 });
});

test("kill -9 of the master during a hold loses no intent and no place in the queue", async () => {
  const sandbox = newSandbox();
  const holder = await startColleague(sandbox);
  const waiters = [];
  for (const summary of ["First", "Second", "Third"]) {
    waiters.push(startCommand(sandbox, { ...SIGN_IN, summary }));
    await reaches(sandbox, summary, "held");
  }
  const before = await sandbox.json(["status"]);
  const log = await sandbox.json(["log"]);

  // The first in the queue is the last to come back.
  waiters[0].kill("SIGSTOP");
  process.kill(before.master.pid, "SIGKILL");
  await expect.poll(() => addressOf(sandbox).process.pid).not.toBe(before.master.pid);
  expect((await sandbox.json(["status"])).intents).toEqual(before.intents);
  expect(await sandbox.json(["log"])).toEqual(log);
  waiters[0].kill("SIGCONT");

  for (const [index, previous] of [holder, ...waiters.slice(0, -1)].entries()) {
    await previous.finish();
    await expect.poll(() => waiters[index].stdout).toBe("started\n");
    expect(
      waiters
        .slice(index + 1)
        .map(({ stdout }) => stdout)
        .join(""),
    ).toBe("");
  }
});

test("kill -9 of a holder's shim frees its waiter, who is told that the work may be half done", async () => {
  const sandbox = newSandbox();
  const holder = await startColleague(sandbox);
  const model = await sandbox.model([[statePlan(SIGN_IN), write(sandbox)]]);
  const waiter = startClaude(sandbox, model);
  await reaches(sandbox, SIGN_IN.summary, "held");
  holder.kill("SIGKILL");
  expect(await waiter.ended).toMatchObject({ code: 0 });
  expect(model.heard()).toContain("perhaps half way through");
  expect(sandbox.read("out.txt")).toBe("written");
});

test("a holder that is suspended keeps its claims; one that died with no master running loses them", async () => {
  const sandbox = newSandbox();
  const [suspended, killed] = [await startColleague(sandbox), await startColleague(sandbox, STORE)];
  await sandbox.tether(["master", "stop"]);
  suspended.kill("SIGSTOP");
  killed.kill("SIGKILL");
  await killed.ended;
  expect((await intents(sandbox)).map(({ state }) => state)).toEqual(["active", "closed"]);
});

test("a master restarted from under a TUI does not keep its terminal open", async () => {
  const sandbox = newSandbox();
  const terminal = await startTui(sandbox, await sandbox.model([[statePlan(SIGN_IN), write(sandbox)]]));
  await sandbox.tether(["master", "stop"]);
  await terminal.submit("Do the task");
  await terminal.shows("Done.");
  const descriptors = `/proc/${addressOf(sandbox).process.pid}/fd`;
  const targets = fs.readdirSync(descriptors).map((name) => fs.readlinkSync(`${descriptors}/${name}`));
  expect(targets).toContain(sandbox.path(DATABASE));
  expect(targets.filter((target) => target.startsWith("/dev/pt"))).toEqual([]);
});

test("a deleted socket comes back, and a deleted clone's master leaves", async () => {
  const sandbox = newSandbox();
  const { pid } = await sandbox.json(["master", "start"]);
  fs.rmSync(`${sandbox.root}/run`, { recursive: true });
  expect(await sandbox.json(["status"])).toMatchObject({ master: { pid } });
  fs.rmSync(sandbox.repo, { recursive: true });
  await expect.poll(() => isGone(pid)).toBe(true);
});

test("a copy of a repository gets a master of its own", async () => {
  const sandbox = newSandbox();
  const { pid } = await sandbox.json(["master", "start"]);
  const copy = { cwd: `${sandbox.root}/copy` };
  fs.cpSync(sandbox.repo, copy.cwd, { recursive: true, verbatimSymlinks: true });
  sandbox.onClose(() => sandbox.tether(["master", "stop"], copy));
  expect((await sandbox.json(["master", "start"], copy)).pid).not.toBe(pid);
});

describe("a command does not start, and exits 69, when", () => {
  async function expectRefusal(sandbox, told, env = {}) {
    const run = await sandbox.tether(["wrap", "--plan", "Write", "touch", "out.txt"], { env });
    expect(run).toMatchObject({ code: 69, stderr: expect.stringMatching(told) });
    expect(sandbox.read("out.txt")).toBeUndefined();
  }

  test("the database is from a newer release, which is left untouched", async () => {
    const sandbox = newSandbox();
    const { pid } = await sandbox.json(["master", "start"]);
    const database = new (loadSqlite())(sandbox.path(DATABASE));
    database.pragma("user_version = 999");
    database.close();
    // Killed, so that the newer format's last commits are still in the write-ahead log.
    process.kill(pid, "SIGKILL");
    const contents = () =>
      ["", "-wal"].map((suffix) => fs.readFileSync(sandbox.path(DATABASE + suffix), "hex"));
    const before = contents();
    await expectRefusal(sandbox, /newer release of tether \(format 999.*Upgrade/);
    expect(contents()).toEqual(before);
  });

  test("the master speaks another protocol", async () => {
    const sandbox = newSandbox();
    await replaceMaster(sandbox, () => ({}), PROTOCOL + 1);
    await expectRefusal(sandbox, /tether 9\.9\.9.*tether master stop/);
  });
});

test.each([
  ["text that is not JSON", "{"],
  ["an unknown operation", JSON.stringify({ id: 1, op: "constructor", params: {} })],
  ["parameters of the wrong shape", JSON.stringify({ id: 1, op: "admit", params: { plan: 5 } })],
  ["binary noise", Buffer.from([0xff, 0, 0xfe])],
  ["an oversized frame", "x".repeat(MAX_FRAME_BYTES + 1)],
])("%s closes that connection only", async (_name, frame) => {
  const sandbox = newSandbox();
  const { pid } = await sandbox.json(["master", "start"]);
  const ask = async (socket, op, params) => {
    socket.send(JSON.stringify({ id: 1, op, params }));
    return JSON.parse((await once(socket, "message"))[0]);
  };
  const greet = async () => {
    const socket = new WebSocket("ws://master/", {
      createConnection: () => connect(addressOf(sandbox).socketPath),
    });
    await once(socket, "open");
    await ask(socket, "hello", { protocol: PROTOCOL, process: { pid: process.pid, started: "" } });
    await ask(socket, "join", { user: "tester", team: null });
    return socket.on("error", () => {});
  };
  const [faulty, bystander] = [await greet(), await greet()];
  faulty.send(frame);
  await new Promise((resolve) => faulty.on("close", resolve));
  expect(await ask(bystander, "status", { all: true })).toEqual({ id: 1, result: [] });
  expect(await sandbox.json(["master", "status"])).toMatchObject({ pid });
});
