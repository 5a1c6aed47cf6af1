import { once } from "node:events";
import { createServer } from "node:net";
import { describe, expect, test } from "vitest";
import { intents, MODES, newSandbox, SIGN_IN } from "../../support/acting.ts";
import {
  behindScript,
  configure,
  OFFLINE,
  opencode,
  openTui,
  startRun,
} from "../../support/drivers/opencode.ts";
import { statePlan } from "../../support/scripted-model.mjs";

/** Notes which providers are enabled once every plugin has had its say. */
const notingPlugin = (file) => `
  import { writeFileSync } from "node:fs";
  export const Noting = async ({ client }) => ({
    "chat.message": async () =>
      writeFileSync(${JSON.stringify(file)}, JSON.stringify((await client.config.get()).data.enabled_providers ?? "all")),
  });`;

describe("launching OpenCode", { timeout: 180_000 }, () => {
  test("the user's config and plugins apply, and their commands see none of tether's variables", async () => {
    const sandbox = newSandbox();
    const [fromFolder, fromVariable] = ["folder", "variable"].map((name) => `${sandbox.root}/${name}`);
    sandbox.write(`${sandbox.home}/.config/opencode/plugins/noting.js`, notingPlugin(fromFolder));
    const plugin = sandbox.write(`${sandbox.root}/noting.js`, notingPlugin(fromVariable));
    const inline = `{ // mine\n "plugin": ["file://${plugin}"], "agent": {"build": {"prompt": "{env:MOOD}"}}, }`;
    const model = await sandbox.model([[statePlan(SIGN_IN), opencode.shell("env > ../seen")]]);
    const config = { mcp: { mine: { type: "local", command: ["sh", "-c", "env > ../served"] } } };
    const configFile = configure(sandbox, model, config);
    const configText = sandbox.read(configFile);
    const command = ["env", `OPENCODE_CONFIG_CONTENT=${inline}`, "MOOD=Be brief", "opencode"];
    const env = { HTTP_PROXY: model.url };
    const agent = await opencode.start("TUI", sandbox, model, { command, env, config });
    await expect.poll(agent.said).toContain("Done.");

    expect([fromFolder, fromVariable].map((file) => sandbox.read(file))).toEqual(
      Array(2).fill('["scripted"]'),
    );
    expect(model.requests[0].body.messages[0].content).toMatch(/^Be brief/);
    const seen = sandbox.read(`${sandbox.root}/seen`);
    expect(sandbox.read(`${sandbox.root}/served`)).not.toMatch(/(PASSWORD|fetch_retries)=.|tether\.ts/);
    expect(seen).toContain(`OPENCODE_CONFIG_CONTENT=${inline}\n`);
    expect(seen).not.toMatch(/PASSWORD|npm_config_fetch|no_proxy|TUI_CONFIG|Bearer|tether\.ts/i);
    expect([sandbox.read(configFile), sandbox.git("status", "--porcelain")]).toEqual([configText, ""]);
    expect(agent.said()).not.toContain("state your plan");
    expect(await agent.quit()).toMatchObject({ code: 0 });
    expect(agent.said()).not.toContain("AbortError");
  });

  test.each([
    ["nowhere", {}, { enabled_providers: undefined }, '"all"'],
    [
      "twice",
      { "opencode.jsonc": '{"$schema":"x","enabled_providers":["scripted","b"]}' },
      {},
      '["scripted","b"]',
    ],
  ])("enabled_providers that is set %s keeps its meaning", async (_name, files, config, expected) => {
    const sandbox = newSandbox({ files });
    sandbox.write(
      `${sandbox.home}/.config/opencode/plugins/noting.js`,
      notingPlugin(`${sandbox.root}/noted`),
    );
    const run = await startRun(sandbox, await sandbox.model([]), { config }).quit();
    expect([run.code, sandbox.read(`${sandbox.root}/noted`)]).toEqual([0, expected]);
  });

  test("an OpenCode that the agent starts runs as a command, and what it writes is claimed", async () => {
    const sandbox = newSandbox();
    const model = await sandbox.model([
      [statePlan(SIGN_IN), opencode.shell("opencode run --title=Inner Write")],
      [opencode.write(sandbox.path("inner.txt"), "written")],
    ]);
    expect(await startRun(sandbox, model).quit()).toMatchObject({ code: 0 });
    expect(model.requests[1].news).toBe("Write");
    expect(await intents(sandbox)).toMatchObject([{ changed_files: ["inner.txt"] }]);
  });

  test.each(["headless", "TUI"])("%s, a skipped plugin means no model call and exit 78", async (mode) => {
    const sandbox = newSandbox();
    const model = await sandbox.model([]);
    const options = behindScript(sandbox, 'OPENCODE_PURE=1 exec opencode "$@"');
    const terminal = mode === "TUI" && openTui(sandbox, model, { ...options, args: ["--prompt=Go"] });
    const { code, stderr } = await (terminal ? terminal.ended : startRun(sandbox, model, options).quit());
    expect(stderr ?? terminal.screen()).toContain("did not load tether's plugin");
    expect([code, model.requests]).toEqual([78, []]);
  });

  test("what would leave it unguarded exits 78 and is named", async () => {
    const sandbox = newSandbox();
    const model = await sandbox.model([]);
    const other = newSandbox().repo;
    const body = '#!/bin/sh\nOPENCODE_CONFIG_CONTENT={} exec opencode "$@"\n';
    const overriding = sandbox.write(`${sandbox.bin}/overriding`, body, 0o755);
    for (const [options, cause] of [
      [{ args: ["--pure"] }, "--pure"],
      [{ env: { OPENCODE_PURE: "true" } }, "OPENCODE_PURE"],
      [{ env: { OPENCODE_CONFIG_CONTENT: "{" } }, "OPENCODE_CONFIG_CONTENT"],
      [{ flags: ["--profile", "opencode"], command: [overriding] }, "did not load tether's plugin"],
      [{ args: ["--dir", other] }, `would work in ${other}`],
      [behindScript(sandbox, `cd ${other} && exec opencode "$@"`), `would work in ${other}`],
    ]) {
      const run = await startRun(sandbox, model, options).quit();
      expect(run).toMatchObject({ code: 78, stderr: expect.stringContaining(cause) });
    }
    expect(model.requests).toEqual([]);
  });

  test("with --dir, the intent is in that worktree, where a resumed run carries on", async () => {
    const sandbox = newSandbox();
    const worktree = sandbox.addWorktree("topic");
    const model = await sandbox.model([[statePlan(SIGN_IN)], [opencode.write("out.txt", "written")]]);
    const run = await startRun(sandbox, model, { args: ["--dir", "../topic", "--format", "json"] }).quit();
    expect(run.code).toBe(0);
    expect(run.stdout.trim().split("\n").map(JSON.parse)).toContainEqual(
      expect.objectContaining({ type: "tool_use" }),
    );
    expect(await intents(sandbox)).toMatchObject([{ worktree, changed_files: ["out.txt"] }]);
  });

  test.each(MODES)("an npm registry that never answers does not keep it from starting (%s)", async (mode) => {
    const sandbox = newSandbox();
    const sockets = [];
    const registry = createServer((socket) => sockets.push(socket.on("error", () => {})));
    await once(registry.listen(0, "127.0.0.1"), "listening");
    sandbox.onClose(() => sockets.map((socket) => socket.destroy()) && registry.close());
    const npm_config_registry = `http://127.0.0.1:${registry.address().port}`;
    const env = { npm_config_offline: undefined, npm_config_registry };
    const agent = await opencode.start(mode, sandbox, await sandbox.model([]), { env, isFirstStart: true });
    await expect.poll(agent.said).toContain("Done.");
    expect(sockets.length).toBeGreaterThan(0);
  });

  test("a start that hangs exits 124 at the time limit, headless and in the TUI", async () => {
    const sandbox = newSandbox();
    const model = await sandbox.model([]);
    const script = behindScript(sandbox, '[ -z "$HANG" ] || exec sleep 600; exit 3');
    // This gets the trial start out of the way.
    expect(await startRun(sandbox, model, script).quit()).toMatchObject({ code: 3 });
    const options = { ...script, env: { HANG: "1", TETHER_TRANSCRIPT_TIMEOUT_SECS: "1" } };
    expect(await startRun(sandbox, model, options).quit()).toMatchObject({ code: 124 });
    expect(await openTui(sandbox, model, options).ended).toMatchObject({ code: 124 });
  });

  test("doctor proves that the plugin loads, with no model call, and says when it does not", async () => {
    const sandbox = newSandbox();
    const model = await sandbox.model([]);
    configure(sandbox, model);
    const doctor = async () => (await sandbox.tether(["doctor"], { env: OFFLINE })).stdout;
    expect(await doctor()).toMatch(/^ok +opencode +1\.\d+\.\d+ .* its guard loads$/m);

    const real = `${sandbox.bin}/opencode`;
    sandbox.write(`${sandbox.root}/first/opencode`, `#!/bin/sh\nexec ${real} --pure "$@"\n`, 0o755);
    sandbox.env.PATH = `${sandbox.root}/first:${sandbox.env.PATH}`;
    expect(await doctor()).toMatch(/^fail +opencode .* did not load tether's plugin/m);
    expect(model.requests).toEqual([]);
  });
});
