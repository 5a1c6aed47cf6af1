// What would stop a first run: doctor names it, and so does the command that meets it.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { findProgram } from "../../src/system/sandbox/programs.ts";
import { newSandbox } from "../support/acting.ts";
import { PROJECT } from "../support/sandbox.mjs";

const WRAP = ["wrap", "--plan", "Create out.txt", "touch", "out.txt"];
/** In a user namespace with no mapping, permissions bind even root. */
const UNPRIVILEGED = ["unshare", "--user"];
const withMounts = (script) => ["unshare", "-rm", "sh", "-c", `${script} && exec "$@"`, "sh"];

/** With no agents, whose trials are slow. */
function newMachine() {
  const sandbox = newSandbox();
  for (const agent of ["claude", "opencode", "codex"]) fs.rmSync(`${sandbox.bin}/${agent}`);
  return sandbox;
}

/** What doctor does not find in order, as `status: detail` by the check's name. */
async function complaints(sandbox, { prefix = [], env = {} } = {}) {
  const { code, stdout } = await sandbox.start([...prefix, "tether", "doctor", "--json"], { env }).ended;
  const checks = JSON.parse(stdout).checks.filter(({ status }) => status !== "ok");
  expect(code).toBe(checks.some(({ status }) => status === "fail") ? 1 : 0);
  return Object.fromEntries(checks.map(({ name, status, detail }) => [name, `${status}: ${detail}`]));
}

async function expectRefusal(sandbox, advice, { prefix = [], env = {} } = {}) {
  const { code, stderr } = await sandbox.start([...prefix, "tether", ...WRAP], { env }).ended;
  expect({ code, stderr }).toEqual({ code: 69, stderr: expect.stringMatching(advice) });
  expect(stderr).not.toMatch(/unexpected|^\s+at /m);
  expect(sandbox.read("out.txt")).toBeUndefined();
}

const NO_WAL = /file system lacks the locks or the shared memory.*Move the clone to a local disk/;

test.skipIf(!findProgram("cc", process.env.PATH)).each([
  ["locks", "state", NO_WAL],
  ["shared memory", "state", NO_WAL],
  ["sockets", "master", /cannot make the socket .*EPERM.*Set XDG_RUNTIME_DIR/],
])(
  "a file system without %s is named, and all works on one that has them",
  async (FAILING, check, advice) => {
    const sandbox = newMachine();
    const env = { FAILING, LD_PRELOAD: `${sandbox.root}/failing.so` };
    execFileSync("cc", [
      "-shared",
      "-fPIC",
      "-o",
      env.LD_PRELOAD,
      `${PROJECT}/test/support/failing-calls.c`,
      "-ldl",
    ]);
    await expectRefusal(sandbox, advice, { env });
    expect((await complaints(sandbox, { env }))[check]).toMatch(advice);
    expect(await sandbox.tether(WRAP)).toMatchObject({ code: 0 });
  },
);

test("a state folder that may not be written is named", async () => {
  const sandbox = newMachine();
  fs.mkdirSync(sandbox.path(".git/tether"), 0o500);
  const advice = /\.git\/tether.*EACCES.*Check its permissions/;
  await expectRefusal(sandbox, advice, { prefix: UNPRIVILEGED });
  expect((await complaints(sandbox, { prefix: UNPRIVILEGED })).state).toMatch(advice);
});

test("runtime folders that are too long or read-only are named, and one that will do is enough", async () => {
  const sandbox = newMachine();
  const long = { XDG_RUNTIME_DIR: `${sandbox.root}/${"long".repeat(20)}` };
  const readOnly = (folder) => `mkdir -pm 700 ${folder} && mount -t tmpfs -o ro,mode=700 none ${folder}`;
  // In the namespace the user is 0. Left behind, that user's folder could be in the way of the real one.
  if (!fs.existsSync("/tmp/tether-0") && process.getuid() !== 0)
    sandbox.onClose(() => fs.rmdirSync("/tmp/tether-0"));
  const noFallback = withMounts(readOnly("/tmp/tether-0"));
  const advice =
    /long\/tether is too long a path, and \/tmp\/tether-0 cannot be written \(EROFS\). Set XDG_RUNTIME/;
  await expectRefusal(sandbox, advice, { prefix: noFallback, env: long });
  expect((await complaints(sandbox, { prefix: noFallback, env: long })).runtime).toMatch(advice);
  expect(await sandbox.start([...noFallback, "tether", ...WRAP]).ended).toMatchObject({ code: 0 });
});

test("doctor names a system that lacks terminals or stty, an old git, and a cache that cannot be written", async () => {
  const sandbox = newMachine();
  const git = findProgram("git", sandbox.env.PATH);
  const old = `#!/bin/sh\n[ "$1" != --version ] || exec echo git version 2.9.5\nexec ${git} "$@"\n`;
  sandbox.write(`${sandbox.bin}/git`, old, 0o755);
  const stty = findProgram("stty", sandbox.env.PATH);
  const prefix = withMounts(`mount -t tmpfs none /dev/pts && mount --bind /dev/null ${stty}`);
  const env = { XDG_CACHE_HOME: sandbox.write(`${sandbox.root}/a-file`, "") };
  expect(await complaints(sandbox, { prefix, env })).toMatchObject({
    terminal: expect.stringMatching(/^fail: no pseudo-terminal can be opened.*\/dev\/pts/),
    system: expect.stringMatching(/^warn: stty is missing/),
    git: expect.stringMatching(/^fail: git version 2.9.5 is too old.*Install git 2.24/),
    cache: expect.stringMatching(/^warn: .*a-file\/tether cannot be written.*\nSet XDG_CACHE_HOME/),
  });
});

test("doctor names a missing /proc", async () => {
  const { system } = await complaints(newMachine(), { prefix: withMounts("mount -t tmpfs none /proc") });
  expect(system).toMatch(/^fail: \/proc does not answer.*Mount it/);
});

test("a Node that is too old is named before anything is loaded", async () => {
  const sandbox = newMachine();
  const older = 'Object.defineProperty(process.versions, "node", { value: "18.20.8" });';
  const env = { NODE_OPTIONS: `--require ${sandbox.write(`${sandbox.root}/older.cjs`, older)}` };
  expect(await sandbox.tether(["doctor"], { env })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/Node 18.20.8 is too old.\nUpgrade to Node 20.19/),
  });
});
