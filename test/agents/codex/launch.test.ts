import { readFileSync, rmSync } from "node:fs";
import { userInfo } from "node:os";
import { expect, test } from "vitest";
import { intents, isGone, newSandbox, reaches, SIGN_IN, startColleague } from "../../support/acting.ts";
import { codex, configureCodex } from "../../support/drivers/codex.ts";
import { gate, statePlan } from "../../support/scripted-model.mjs";

const writeOut = codex.write("out.txt", "written\n");
const hookThat = (command) => `[{hooks=[{type="command",command="${command}"}]}]`;

async function runHeadless(sandbox, replies, options = {}) {
  const model = await sandbox.model(replies);
  return { model, ...(await (await codex.start("headless", sandbox, model, options)).quit()) };
}

/** A script in Codex's place, which answers tether's questions truthfully and then runs `launch`. */
function disguise(sandbox, launch) {
  const script = `#!/bin/sh\ncase "$1" in app-server) exec ${sandbox.bin}/codex "$@" ;; esac\n${launch}\n`;
  sandbox.write(`${sandbox.root}/disguise/codex`, script, 0o755);
  return { PATH: `${sandbox.root}/disguise:${sandbox.env.PATH}` };
}

test("the user's hooks keep the trust that they had, and their files are not written", async () => {
  const sandbox = newSandbox();
  const mark = (name) => hookThat(`touch ${sandbox.root}/${name}`);
  const model = await sandbox.model([[statePlan(SIGN_IN), writeOut]]);
  const hooks = `hooks.PreToolUse=${mark("trusted")}\nhooks.Stop=${mark("untrusted")}`;
  const flags = [
    "-c",
    `hooks.PreToolUse=${mark("trusted-flag")}`,
    "-c",
    `hooks.Stop=${mark("untrusted-flag")}`,
  ];
  configureCodex(sandbox, model, { config: hooks });
  const listed = await listHooks(sandbox, flags);
  const [inFile, inFlag] = listed
    .filter(({ eventName }) => eventName === "preToolUse")
    .map(({ key, currentHash }) => `hooks.state={"${key}"={trusted_hash="${currentHash}"}}`);

  const config = `${hooks}\n${inFile}`;
  const before = sandbox.read(configureCodex(sandbox, model, { config }));
  const agent = await codex.start("headless", sandbox, model, { config, args: [...flags, "-c", inFlag] });
  expect(await agent.quit()).toMatchObject({ code: 0 });
  const ran = ["trusted", "trusted-flag", "untrusted", "untrusted-flag"].filter(
    (name) => sandbox.read(`${sandbox.root}/${name}`) !== undefined,
  );
  expect(ran).toEqual(["trusted", "trusted-flag"]);
  expect(await intents(sandbox)).toMatchObject([{ changed_files: ["out.txt"] }]);
  expect(sandbox.read(`${sandbox.home}/.codex/config.toml`)).toBe(before);
  expect(sandbox.git("status", "--porcelain")).toBe("?? out.txt\n");
});

async function listHooks(sandbox, flags) {
  const server = sandbox.start(["codex", "app-server", ...flags], { input: null });
  const clientInfo = { name: "test", version: "1" };
  server.stdin.write(`${JSON.stringify({ id: 1, method: "initialize", params: { clientInfo } })}\n`);
  server.stdin.write(`${JSON.stringify({ id: 2, method: "hooks/list", params: {} })}\n`);
  const answer = () => /^\{"id":2,.*\n/m.exec(server.stdout)?.[0];
  await expect.poll(answer).toBeDefined();
  server.stdin.end();
  await server.ended;
  return JSON.parse(answer()).result.data[0].hooks;
}

test("whatever would switch the guard off exits 78, is named, and calls no model", async () => {
  const sandbox = newSandbox();
  const model = await sandbox.model([]);
  const elsewhere = newSandbox().repo;
  sandbox.write(`${sandbox.home}/.codex/bare.config.toml`, "[features]\nhooks = false\n");
  const noisy = sandbox.write(`${sandbox.root}/noisy.sh`, "echo Welcome");
  for (const [named, options] of [
    ["--disable hooks", { args: ["--disable=hooks"] }],
    ["features.codex_hooks=false", { args: ["-c", "features.codex_hooks=false"] }],
    ["features.hooks = false", { config: "features.hooks = false" }],
    ["bare.config.toml", { args: ["-p", "bare"] }],
    ["--remote", { args: ["--remote", "unix://"] }],
    ["CODEX_EXEC_SERVER_URL", { env: { CODEX_EXEC_SERVER_URL: model.url } }],
    [elsewhere, { args: ["-C", elsewhere] }],
    ...(userInfo().shell.endsWith("/bash") ? [["BASH_ENV", { env: { BASH_ENV: noisy } }]] : []),
  ]) {
    const agent = await codex.start("headless", sandbox, model, options);
    expect(await agent.quit()).toMatchObject({ code: 78, stderr: expect.stringContaining(named) });
  }
  expect(await sandbox.tether(["wrap", "codex", "app-server"])).toMatchObject({ code: 78 });
  expect(model.requests).toEqual([]);
});

test("with `--cd` to another worktree, the intent is there", async () => {
  const sandbox = newSandbox();
  const worktree = sandbox.addWorktree("other");
  await runHeadless(sandbox, [[statePlan(SIGN_IN), writeOut]], { args: ["-C", worktree] });
  expect(await intents(sandbox)).toMatchObject([{ worktree, changed_files: ["out.txt"] }]);
});

test("a rollout that does not appear in time exits 124", async () => {
  const sandbox = newSandbox();
  const env = { ...disguise(sandbox, "exec sleep 600"), TETHER_TRANSCRIPT_TIMEOUT_SECS: "3" };
  expect(await runHeadless(sandbox, [], { env })).toMatchObject({ code: 124 });
});

test("an agent that takes a prompt without calling its hooks is stopped with 78", async () => {
  const sandbox = newSandbox();
  const env = disguise(sandbox, `exec ${sandbox.bin}/codex exec "Do the task"`);
  const { code, stderr } = await runHeadless(sandbox, [gate().before()], { env });
  expect([code, stderr]).toEqual([78, expect.stringContaining("without calling its hooks")]);
});

test("an agent that outlives its shim can change nothing, and no command line holds the token", async () => {
  const sandbox = newSandbox();
  const pidFile = `${sandbox.root}/pid`;
  const escaped = `echo $$ > ${pidFile}; exec ${sandbox.bin}/codex "$@" > /dev/null 2>&1`;
  const env = disguise(sandbox, `(setsid sh -c '${escaped}' codex "$@" &); exec sleep 600`);
  const colleague = await startColleague(sandbox);
  const model = await sandbox.model([[statePlan(SIGN_IN), writeOut], [writeOut]]);
  const agent = await codex.start("headless", sandbox, model, { env });
  await reaches(sandbox, SIGN_IN.summary, "held");
  const pid = Number(sandbox.read(pidFile));
  sandbox.onClose(() => isGone(pid) || process.kill(pid));
  expect(readFileSync(`/proc/${pid}/cmdline`, "utf8")).not.toContain("Bearer");

  process.kill(agent.pid, "SIGKILL");
  await colleague.finish();
  await expect.poll(() => isGone(pid)).toBe(true);
  expect(model.requests).toHaveLength(3);
  expect(model.requests[2].news).toContain("This call was not run");
  expect(sandbox.read("out.txt")).toBeUndefined();
});

test("where curl does not work, the hooks do without it", async () => {
  const sandbox = newSandbox();
  sandbox.write(`${sandbox.bin}/curl`, "#!/bin/sh\nexit 1\n", 0o755);
  const { model } = await runHeadless(sandbox, [[writeOut], [statePlan(SIGN_IN), writeOut]]);
  expect(model.requests[1].news).toContain("state your plan");
  expect(sandbox.read("out.txt")).toBe("written\n");
});

test("doctor proves that the guard loads, or says why not, with no model call", async () => {
  const sandbox = newSandbox();
  for (const other of ["claude", "opencode"]) rmSync(`${sandbox.bin}/${other}`);
  const model = await sandbox.model([]);
  const finding = async (config) => {
    configureCodex(sandbox, model, { config });
    const { checks } = JSON.parse((await sandbox.tether(["doctor", "--json"])).stdout);
    return checks.find(({ name }) => name === "codex");
  };
  expect(await finding("")).toMatchObject({
    status: "ok",
    detail: expect.stringMatching(/^\d+\.\d+.*guard loads/),
  });
  expect(await finding("features.hooks = false")).toMatchObject({ status: "fail" });
  expect(model.requests).toEqual([]);
});
