// `tether init` with a real team master.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { newSandbox } from "../support/acting.ts";
import { Sandbox } from "../support/sandbox.mjs";
import { startTeam } from "../support/team-master.ts";
import { openTerminal } from "../support/terminal.ts";

const server = new Sandbox({ git: false });
let team = null;
let url = "";

beforeAll(async () => {
  team = await startTeam(server, { replicas: 1 });
  [url] = team.urls;
});
afterAll(() => server.close());

function newClone() {
  const sandbox = newSandbox();
  sandbox.git("remote", "add", "origin", "git@git.example:acme/shop.git");
  return sandbox;
}

const memberOf = async (sandbox, options) => (await sandbox.json(["init"], options)).team.member;

function filesHolding(sandbox, token) {
  return fs
    .readdirSync(sandbox.root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => `${entry.parentPath}/${entry.name}`)
    .filter((path) => fs.readFileSync(path).includes(token));
}

test("a token piped from `team token add` joins, until the clone leaves", async () => {
  const sandbox = newClone();
  for (const agent of ["claude", "opencode", "codex"]) fs.rmSync(`${sandbox.bin}/${agent}`);
  const script =
    'tether team token add piped --admin --database "$0" | tether init --developer Zoë --master-url "$1"';
  const { code, stdout } = await sandbox.start(["sh", "-c", script, team.databaseUrl, url]).ended;
  expect([code, ...stdout.split("\n")]).toEqual([
    0,
    `Joined ${url} as piped (admin), shown as Zoë.`,
    expect.stringContaining("git.example/acme/shop"),
    expect.stringContaining("never file contents"),
    "",
  ]);
  const doctor = async () => (await sandbox.json(["doctor"])).checks.find(({ name }) => name === "team");
  expect(await doctor()).toMatchObject({
    status: "ok",
    detail: `${url} as piped (admin), for git.example/acme/shop`,
  });

  expect(await sandbox.json(["init", "--leave"])).toEqual({ developer: "Zoë", team: null });
  expect(await doctor()).toBeUndefined();
  expect(fs.readdirSync(`${sandbox.home}/.config/tether/tokens`)).toEqual([]);
});

test("the prompt shows no token, which is saved once, privately and outside the clone", async () => {
  const sandbox = newClone();
  const token = await team.addToken("prompted");
  for (const [question, keys] of [
    [/not shown/, ` ${token}x\x7f\r`],
    [/Enter keeps the saved one/, "\r"],
  ]) {
    const terminal = openTerminal(sandbox, ["tether", "init", "--master-url", url]);
    await terminal.shows(question);
    terminal.press(keys);
    expect((await terminal.ended).code).toBe(0);
    expect(terminal.screen()).toContain("as prompted.");
    expect(terminal.output().toString()).not.toContain(token.slice(-10));
  }
  const files = filesHolding(sandbox, token);
  expect(files).toEqual([expect.stringContaining(`${sandbox.home}/.config/tether/tokens/`)]);
  expect(fs.statSync(files[0]).mode & 0o777).toBe(0o600);
  expect(sandbox.git("status", "--porcelain")).toBe("");
});

test("a refused token exits 77, and replaces nothing", async () => {
  const sandbox = newClone();
  const env = { TETHER_MASTER_URL: url, TETHER_TOKEN: await team.addToken("kept") };
  await sandbox.json(["init"], { env });
  const refused = await sandbox.tether(["init", "--developer", "other"], { input: "wrong\n" });
  expect(refused).toMatchObject({ code: 77, stderr: expect.stringMatching(/refused.*\nNothing was saved/) });
  expect(await sandbox.json(["init"])).toMatchObject({ developer: null, team: { member: "kept" } });

  await team.revokeToken("kept");
  expect((await sandbox.tether(["init"])).code).toBe(77);
});

test("a token that has joined one repository is refused in another", async () => {
  const [shop, other] = [newClone(), newClone()];
  other.git("remote", "set-url", "origin", "git@git.example:acme/payroll.git");
  const env = { TETHER_MASTER_URL: url, TETHER_TOKEN: await team.addToken("narrow") };
  await shop.json(["init"], { env });
  const stderr = expect.stringContaining("is for git.example/acme/shop, not for git.example/acme/payroll");
  for (const command of ["init", "log"])
    expect(await other.tether([command], { env })).toMatchObject({ code: 77, stdout: "", stderr });
});

test("a command under a plan and its gate get no secret of tether's, and a nested wrap reaches the team", async () => {
  const sandbox = newClone();
  const token = await team.addToken("nested");
  const env = { TETHER_MASTER_URL: url, TETHER_TOKEN: token, TETHER_DATABASE_URL: team.databaseUrl };
  const script = (name) => `env > ../${name}.env && tether wrap --plan "Inside the ${name}" true`;
  const wrap = [
    "wrap",
    "--plan",
    "Outer",
    "--verify",
    script("gate"),
    "sh",
    "-c",
    `touch new; ${script("command")}`,
  ];
  expect(await sandbox.tether(wrap, { env })).toMatchObject({ code: 0 });
  for (const name of ["command", "gate"]) expect(sandbox.read(`../${name}.env`)).toContain(url);
  for (const secret of [token, team.databaseUrl]) expect(filesHolding(sandbox, secret)).toEqual([]);
  const logged = await team.query(
    "SELECT message FROM tether.log WHERE who = 'nested' AND event = 'submit' ORDER BY seq",
  );
  expect(logged.map(({ message }) => message)).toEqual(["Outer", "Inside the command", "Inside the gate"]);
});

test("forgetting a session blanks its plan on the team, or says how to do that later", async () => {
  const sandbox = newClone();
  const env = { TETHER_MASTER_URL: url, TETHER_TOKEN: await team.addToken("forgetful") };
  await sandbox.tether(["wrap", "--plan", "Greet Rumpelstiltskin", "true"], { env });
  await sandbox.tether(["wrap", "--plan", "Wake Rumpelstiltskin", "true"], { env });
  const [first, second] = await sandbox.json(["list"]);
  await sandbox.json(["mem", "forget", "--session", first.id], { env });

  const alone = await sandbox.tether(["mem", "forget", "--session", second.id]);
  expect(alone).toMatchObject({ code: 69, stderr: expect.stringContaining("has not joined") });
  expect(await team.dump()).toContain("Rumpelstiltskin");
  await sandbox.json(/tether (mem forget --plan \w+)/.exec(alone.stdout)[1].split(" "), { env });
  expect(await team.dump()).not.toMatch(/rumpel/i);
  expect(await sandbox.json(["log", "--verify"], { env })).toMatchObject({ ok: true });
});

test("clones with one home have their own tokens, through a copy and a move", async () => {
  const sandbox = newClone();
  const [copy, moved] = [{ cwd: `${sandbox.root}/copy` }, { cwd: `${sandbox.root}/moved` }];
  const [first, second] = await Promise.all([team.addToken("first"), team.addToken("second")]);
  await sandbox.json(["init", "--master-url", url], { input: first });
  fs.cpSync(sandbox.repo, copy.cwd, { recursive: true, verbatimSymlinks: true });
  await sandbox.json(["init"], { ...copy, input: second });
  fs.renameSync(copy.cwd, moved.cwd);
  expect([await memberOf(sandbox), await memberOf(sandbox, moved)]).toEqual(["first", "second"]);

  await sandbox.json(["init", "--leave"], moved);
  expect(filesHolding(sandbox, second)).toEqual([]);
  expect(await memberOf(sandbox, { cwd: sandbox.addWorktree("feature") })).toBe("first");
});

test("a private authority has to be named, waiver or not, and is remembered", async () => {
  const sandbox = newClone();
  const [cert, key] = [`${sandbox.root}/cert.pem`, `${sandbox.root}/key.pem`];
  const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=team -addext subjectAltName=IP:127.0.0.1";
  execFileSync("openssl", [...request.split(" "), "-out", cert, "-keyout", key], { stdio: "ignore" });
  const args = ["--tls-cert", cert, "--tls-key", key];
  const secure = await startTeam(sandbox, { replicas: 1, args });
  const join = ["init", "--master-url", secure.urls[0]];
  const input = await secure.addToken("secure");

  const untrusted = await sandbox.tether([...join, "--insecure"], { input });
  expect(untrusted).toMatchObject({ code: 69, stderr: expect.stringContaining("--ca-file") });
  await sandbox.json([...join, "--ca-file", cert], { input });
  fs.rmSync(cert);
  expect(await memberOf(sandbox)).toBe("secure");
});
