// What `tether init` does with no team master to answer it.
import fs from "node:fs";
import { createServer } from "node:net";
import { rootCertificates } from "node:tls";
import { expect, test } from "vitest";
import { newSandbox } from "../support/acting.ts";
import { openTerminal } from "../support/terminal.ts";

const TEAM_FILE = ".git/tether/team.json";
const saved = (sandbox) => JSON.parse(sandbox.read(TEAM_FILE));

function newClone() {
  const sandbox = newSandbox();
  sandbox.git("remote", "add", "origin", "https://me:hunter2@git.example/acme/shop.git");
  return sandbox;
}

/** An address that hangs up on everyone. */
async function deadAddress(sandbox) {
  const server = createServer((socket) => socket.destroy());
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  sandbox.onClose(() => server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

test("with no address, init readies the clone and remembers a name", async () => {
  const sandbox = newSandbox();
  const { stdout } = await sandbox.start(["tether", "init", "--developer", " Zoë "], { input: null }).ended;
  expect(stdout).toMatch(/ready for Zoë, and nothing more is needed/);
  expect(await sandbox.json(["init"])).toEqual({ developer: "Zoë", team: null });
  expect(sandbox.git("status", "--porcelain")).toBe("");
  expect(fs.statSync(sandbox.path(TEAM_FILE)).mode & 0o777).toBe(0o600);
});

test("with no token the address is saved, and a second run changes only what is given", async () => {
  const sandbox = newClone();
  sandbox.write("../ca.pem", rootCertificates[0]);
  const { code, stdout } = await sandbox.tether([
    "init",
    "--master-url=wss://team.example/",
    "--ca-file=../ca.pem",
  ]);
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/TETHER_TOKEN.*\n.* is git.example\/acme\/shop\./),
  ]);
  const { master } = saved(sandbox);
  expect(master).toMatchObject({ url: "https://team.example", ca: expect.stringContaining("CERTIFICATE") });

  await sandbox.json(["init", "--developer", "laptop"]);
  expect(saved(sandbox)).toEqual({ version: 1, developer: "laptop", master });

  await sandbox.json(["init", "--master-url", "http://team.example", "--insecure"]);
  expect((await sandbox.json(["init"])).team).toMatchObject({ insecure: true, member: null });
  expect(saved(sandbox).master.ca).toBeNull();
  expect((await sandbox.tether(["init", "--master-url", "http://other.example"])).code).toBe(69);
});

test("what cannot work is refused, and nothing is saved", async () => {
  const sandbox = newClone();
  const url = await deadAddress(sandbox);
  const refusals = [
    [["--developer", ""], {}, 1, /1 to 64/],
    [["--insecure"], {}, 1, /Add --master-url/],
    [["--leave", "--developer", "a"], {}, 1, /cannot be used with/],
    [["--developer", "a"], { env: { TETHER_WRAPPED: "1" } }, 1, /inside a wrapped command/],
    [["--master-url", ""], {}, 69, /not a team master's address/],
    [["--master-url", "https://me:hunter2@team.example"], {}, 69, /password/],
    [["--master-url", url], { input: "Your token: hunter2\n" }, 77, /stdin is not a token/],
    [["--master-url", url, "--developer", "a"], { input: "hunter2" }, 69, /Nothing was saved/],
  ];
  for (const [args, options, status, message] of refusals) {
    const { code, stdout, stderr } = await sandbox.tether(["init", ...args], options);
    expect([code, stdout, stderr]).toEqual([status, "", expect.stringMatching(message)]);
    expect(stderr).not.toContain("hunter2");
  }
  expect(sandbox.read(TEAM_FILE)).toBeUndefined();
  expect(fs.existsSync(`${sandbox.home}/.config/tether/tokens`)).toBe(false);
});

test("a pipe that stays open and silent is given up on", async () => {
  const sandbox = newClone();
  const run = await sandbox.tether(["init", "--master-url", await deadAddress(sandbox)], { input: null });
  expect(run).toMatchObject({ code: 0, stderr: expect.stringContaining("no token came on stdin") });
  expect(run.stdout).toContain("set TETHER_TOKEN");
});

test("Ctrl-C at the prompt saves nothing, and leaves the terminal as it was", async () => {
  const sandbox = newClone();
  const script = 'was=$(stty -g); tether init --master-url "$0"; echo "status $?"; [ "$was" = "$(stty -g)" ]';
  const terminal = openTerminal(sandbox, ["sh", "-c", script, await deadAddress(sandbox)]);
  await terminal.shows(/Token for/);
  terminal.press("hunter2\x03");
  expect((await terminal.ended).code).toBe(0);
  expect(terminal.screen()).toMatch(/shown\): *\n.*nothing was saved.\nstatus 130$/);
  expect(sandbox.read(TEAM_FILE)).toBeUndefined();
});

test("--leave mends a damaged file, and says if the environment still joins", async () => {
  const sandbox = newClone();
  sandbox.write(TEAM_FILE, "{");
  expect(await sandbox.tether(["init"])).toMatchObject({
    code: 69,
    stderr: expect.stringContaining("--leave"),
  });
  const { stderr } = await sandbox.tether(["init", "--leave"], {
    env: { TETHER_MASTER_URL: "https://team.example" },
  });
  expect(stderr).toContain("TETHER_MASTER_URL is set");
  expect(await sandbox.json(["init"])).toEqual({ developer: null, team: null });
});

test("doctor names the team's fault, and its other checks still pass", async () => {
  const sandbox = newClone();
  for (const agent of ["claude", "opencode", "codex"]) fs.rmSync(`${sandbox.bin}/${agent}`);
  const url = await deadAddress(sandbox);
  for (const [token, fault] of [
    ["hunter2…", "is not a token"],
    ["hunter2", url],
  ]) {
    const env = { TETHER_MASTER_URL: url, TETHER_TOKEN: token };
    const { checks } = JSON.parse((await sandbox.tether(["doctor", "--json"], { env })).stdout);
    expect(checks.filter(({ status }) => status === "fail")).toEqual([
      { name: "team", status: "fail", detail: expect.stringContaining(fault) },
    ]);
  }
});
