// Installs the package outside the checkout, as a user of a current Node and npm would, and runs it from there.
import { execFile } from "node:child_process";
import fs from "node:fs";
import { delimiter } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { newSandbox } from "../support/acting.ts";
import { checkScene } from "../support/check-scene.ts";
import { OFFLINE } from "../support/drivers/opencode.ts";
import { FASTIFY, PROJECT, Sandbox } from "../support/sandbox.mjs";
import { openTerminal } from "../support/terminal.ts";

const NODE = `node-${process.platform}-${process.arch}@24.24.0`;
const NPM = "npm@12.2.3";
const WRAP = ["wrap", "--plan", "Write", "touch", "out.txt"];

const run = promisify(execFile);
let source = null;
let nodeFolder = "";
let npmFolder = "";
let installed = null;

beforeAll(async () => {
  [nodeFolder, npmFolder] = await Promise.all([NODE, NPM].map(unpacked));
  source = snapshot();
  const { stdout } = await npm(["pack", "--silent"]);
  installed = await install("from-tarball", [`./${stdout.trim()}`]);
}, 300_000);

afterAll(() => source?.close());

/** A package from the registry, which is kept for later runs. */
async function unpacked(specifier) {
  const folder = `${PROJECT}/node_modules/.cache/tether/${specifier}`;
  if (fs.existsSync(folder)) return folder;
  const cwd = fs.mkdtempSync(`${PROJECT}/node_modules/.download-`);
  await run("npm", ["pack", specifier, "--silent"], { cwd });
  await run("tar", ["-xzf", ...fs.readdirSync(cwd)], { cwd });
  fs.renameSync(`${cwd}/package`, folder);
  fs.rmSync(cwd, { recursive: true });
  return folder;
}

/** A repository of the package's files as they are now, committed or not. */
function snapshot() {
  const repository = new Sandbox();
  const { files } = JSON.parse(fs.readFileSync(`${PROJECT}/package.json`, "utf8"));
  for (const path of ["package.json", ...files])
    fs.cpSync(`${PROJECT}/${path}`, repository.path(path), { recursive: true });
  repository.commit();
  return repository;
}

/** npm keeps the machine's own configuration, which is how it reaches the registry. */
function npm(args) {
  const env = { ...process.env, PATH: `${nodeFolder}/bin${delimiter}${process.env.PATH}` };
  return run(`${nodeFolder}/bin/node`, [`${npmFolder}/bin/npm-cli.js`, ...args], { cwd: source.repo, env });
}

async function install(name, args) {
  const prefix = `${source.root}/${name}`;
  const { stderr } = await npm([
    "install",
    "-g",
    "--prefix",
    prefix,
    "--prefer-offline",
    "--loglevel=warn",
    ...args,
  ]);
  return { stderr, root: `${prefix}/lib/node_modules/tether-agents`, tether: `${prefix}/bin/tether` };
}

function onCurrentNode({ tether }, options = {}) {
  const sandbox = newSandbox({ tether, ...options });
  fs.rmSync(`${sandbox.bin}/node`);
  fs.symlinkSync(`${nodeFolder}/bin/node`, `${sandbox.bin}/node`);
  return sandbox;
}

/** Until the test ends. */
function moveAside(path) {
  fs.renameSync(path, `${path}.aside`);
  onTestFinished(() => {
    fs.rmSync(path, { recursive: true, force: true });
    fs.renameSync(`${path}.aside`, path);
  });
}

test("a tarball needs no install script, compiles itself even in a race, and passes doctor", async () => {
  expect(installed.stderr).toContain("install scripts blocked");
  const sandbox = onCurrentNode(installed);
  const firstUses = await Promise.all([1, 2].map(() => sandbox.tether(["--version"])));
  expect(firstUses).toMatchObject(Array(2).fill({ code: 0, stderr: "" }));
  const { checks } = await sandbox.json(["doctor"], { env: OFFLINE });
  const loadsGuard = expect.stringContaining("its guard loads");
  expect(Object.fromEntries(checks.map(({ name, detail }) => [name, detail]))).toMatchObject({
    tether: expect.stringContaining("on Node 24."),
    master: expect.stringMatching(/^pid \d+/),
    claude: loadsGuard,
    opencode: loadsGuard,
    codex: loadsGuard,
  });
});

test("an install plays the scene in terminals", () =>
  checkScene("TUI", onCurrentNode(installed, { tree: FASTIFY, files: {} })));

test("the README's command installs from git, and the master starts", { timeout: 300_000 }, async () => {
  const sandbox = onCurrentNode(await install("from-git", ["--allow-git=all", `git+file://${source.repo}`]));
  expect(await sandbox.tether(WRAP)).toMatchObject({ code: 0, stderr: "" });
  expect(sandbox.read("out.txt")).toBe("");
});

test("a native module that does not load is named, with the command that builds it", async () => {
  const [sqlite, pty] = ["better-sqlite3", "node-pty"].map(
    (name) => `${installed.root}/node_modules/${name}`,
  );
  const sandbox = onCurrentNode(installed);
  moveAside(`${sqlite}/prebuilds`);
  const coordinated = await sandbox.tether(WRAP);
  expect(coordinated).toMatchObject({
    code: 69,
    stderr: expect.stringContaining(`cd '${sqlite}' && npm run build-release`),
  });

  moveAside(`${pty}/prebuilds`);
  const terminal = openTerminal(sandbox, ["tether", "wrap", "touch", "out.txt"]);
  expect(await terminal.ended).toMatchObject({ code: 1 });
  expect(terminal.screen()).toContain(`cd '${pty}' && npm exec -c 'node-gyp rebuild'`);
  expect(terminal.screen() + coordinated.stderr).not.toMatch(/^\s+at /m);
  expect(sandbox.read("out.txt")).toBeUndefined();
});

// These two need both Nodes: the suite's own is the old one.
const onNode20 = test.runIf(process.versions.node.startsWith("20."));

onNode20("an install for a current Node says why it does not run on Node 20", async () => {
  expect(await newSandbox({ tether: installed.tether }).tether(WRAP)).toMatchObject({
    code: 69,
    stderr: expect.stringMatching(/does not run on Node 20.*Upgrade to Node 22.14.*\n.*Install tether again/),
  });
});

onNode20(
  "after an upgrade from Node 20, tether asks to be installed again, and keeps what it knew",
  async () => {
    const before = newSandbox();
    await before.tether(["mem", "pin", "colour", "green"]);
    await before.tether(["master", "stop"]);
    const stale = await onCurrentNode({ tether: `${PROJECT}/bin/tether.cjs` }).tether(WRAP);
    expect(stale).toMatchObject({
      code: 69,
      stderr: expect.stringMatching(/which is for Node 20, and this is Node 24.*\n.*set-up.sh/),
    });
    const found = await onCurrentNode(installed).tether(["mem", "search", "colour"], { cwd: before.repo });
    expect(found.stdout).toContain("green");
  },
);
