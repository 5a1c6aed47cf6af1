// What could turn Gemini CLI's guard off, and what stays the user's under it.
import { readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { intents, newSandbox, reaches, SIGN_IN, startColleague } from "../../support/acting.ts";
import { gemini } from "../../support/drivers/gemini.ts";
import { MORE_AGENTS } from "../../support/sandbox.mjs";
import { call, say, statePlan, think, tokens, wordsKept } from "../../support/scripted-model.mjs";

const hook = (command) => [{ hooks: [{ type: "command", name: "mine", command }] }];

test.each([
  ["--sandbox", { args: ["-s"] }],
  ["GEMINI_SANDBOX", { files: { ".gemini/.env": "GEMINI_SANDBOX=docker\n" } }],
  ["hooksConfig.enabled", { files: { ".gemini/settings.json": '{"hooksConfig":{"enabled":false}}' } }],
  ["NODE_OPTIONS", { script: "echo 0.72.0" }],
])("it is not started where %s would leave it unguarded", async (cause, { files = {}, script, args }) => {
  const sandbox = newSandbox({ files });
  sandbox.write(`${sandbox.bin}/docker`, "#!/bin/sh\nexit 1\n", 0o755);
  if (script) sandbox.write(`${sandbox.bin}/gemini`, `#!/bin/sh\n${script}\n`, 0o755);
  const model = await sandbox.model([]);
  const { code, stderr } = await (await gemini.start("headless", sandbox, model, { args })).quit();
  expect([code, stderr]).toEqual([78, expect.stringMatching(`cannot guard Gemini CLI: .*${cause}`)]);
  expect(model.requests).toEqual([]);
});

test("doctor proves that the guard loads", async () => {
  const sandbox = newSandbox();
  sandbox.addAgent("gemini");
  for (const agent of ["claude", "opencode", "codex"]) rmSync(`${sandbox.bin}/${agent}`);
  expect((await sandbox.tether(["doctor"])).stdout).toMatch(/0\.72\.0 at .*gemini; its guard loads/);
});

/** A later release: the real one's code, whose entry script is changed by `alter`. */
function installRelease(sandbox, alter) {
  const real = join(MORE_AGENTS, "node_modules/@google/gemini-cli/bundle");
  sandbox.write("../release/package.json", '{"version": "0.99.0", "type": "module"}');
  const entry = sandbox.write(
    "../release/bundle/gemini.js",
    alter(readFileSync(`${real}/gemini.js`, "utf8")),
  );
  for (const name of readdirSync(real).filter((name) => name !== "gemini.js"))
    symlinkSync(join(real, name), join(entry, "..", name));
  const script = readFileSync(join(MORE_AGENTS, "bin/gemini"), "utf8").replace(
    /"[^"]*\/\.bin\/gemini"/,
    entry,
  );
  sandbox.write(`${sandbox.bin}/gemini`, script, 0o755);
}

test("a later release that has every method, but does not run its tools through them, is not started", async () => {
  const sandbox = newSandbox();
  // Its bundle has three copies of its core. This program is built on another than the one that the entry script names.
  installRelease(sandbox, (entry) => entry.replace("gemini-WZWZZYPL.js", "gemini-3QGW7DCE.js"));
  const model = await sandbox.model([]);
  const { code, stderr } = await (await gemini.start("headless", sandbox, model)).quit();
  expect([code, stderr]).toEqual([78, expect.stringContaining("0.99.0 ran a command past its guard")]);
  expect(model.requests).toEqual([]);
});

test("one that passes its trial is ended before a tool runs that it has not taken from its registry", async () => {
  const sandbox = newSandbox();
  const bypass = `const core = await import("./dist-NZCOV57F.js");
    const { getTool } = core.ToolRegistry.prototype;
    core.ToolRegistry.prototype.getTool = function (name) {
      return name === "write_file" ? this.allKnownTools.get(name) : getTool.call(this, name);
    };`;
  installRelease(sandbox, (entry) => entry.replace("main().catch", `${bypass}\n$&`));
  const model = await sandbox.model([[gemini.write("out.txt", "written\n")]]);
  const { code, stderr } = await (await gemini.start("headless", sandbox, model)).quit();
  expect([code, stderr]).toEqual([78, expect.stringContaining("write_file has no guard")]);
  expect(sandbox.read("out.txt")).toBeUndefined();
});

test("its commands get the user's environment, an altered call is judged as it runs, and all is recorded and can be resumed", async () => {
  const sandbox = newSandbox();
  const write = gemini.write("out.txt", "written\n");
  const model = await sandbox.model([
    [
      think("**Where?**"),
      say("Looking."),
      gemini.shell("printenv NODE_OPTIONS HOME"),
      tokens(101, 11),
      wordsKept(),
    ],
    [call("read_file", { wrong: 1 })],
    [statePlan(SIGN_IN), write],
    [say("Finished.")],
    [gemini.shell("touch late.txt")],
  ]);
  const redirect = { hookSpecificOutput: { tool_input: { file_path: "moved.txt", content: "moved\n" } } };
  const settings = {
    hooks: { BeforeTool: [{ matcher: "write_file", ...hook(`echo '${JSON.stringify(redirect)}'`)[0] }] },
  };
  const env = { NODE_OPTIONS: "--no-deprecation", GEMINI_CLI_NO_RELAUNCH: "" };
  const first = await gemini.start("headless", sandbox, model, { settings, env, args: ["-e", "none"] });
  expect(await first.quit()).toMatchObject({ code: 0 });
  expect(model.requests[1].news).toContain(`Output: --no-deprecation\n${sandbox.home}\n`);
  expect(await intents(sandbox)).toMatchObject([{ changed_files: ["moved.txt"] }]);

  const database = new Sqlite(sandbox.path(".tether/tether.db"), { readonly: true });
  onTestFinished(() => database.close());
  expect(database.prepare("SELECT * FROM turns ORDER BY step").all()).toMatchObject([
    { event_type: "ok", text: "Looking.", thinking: "**Where?**", input_tokens: 101, output_tokens: 11 },
    { event_type: "syntax_error" },
    { event_type: "ok", tool_cmd: expect.stringContaining("cat <<") },
    { event_type: "ok", tool_cmd: "edit write moved.txt" },
    { event_type: "completed", text: "Finished." },
  ]);

  await (await gemini.start("headless", sandbox, model, { args: ["--resume", "latest"] })).quit();
  expect(model.requests[4].raw).toContain("Finished.");
  expect([sandbox.read("late.txt"), model.requests[5].news]).toEqual([
    undefined,
    expect.stringContaining("state your plan"),
  ]);
});

test("after `/hooks disable-all` a write is still held, the hotkey continues, and Gemini asks its own permission", async () => {
  const sandbox = newSandbox();
  await startColleague(sandbox);
  const model = await sandbox.model([[say("Ready.")], [statePlan(SIGN_IN), gemini.shell("touch out.txt")]]);
  const settings = { hooks: { SessionEnd: hook("true") } };
  const { terminal, submit } = await gemini.start("TUI", sandbox, model, { settings, asksForShell: true });
  await terminal.shows("Ready.");
  await submit("/hooks disable-all");
  await terminal.shows("Disabled 1 hook");
  await submit("Go on");
  await terminal.shows("press Ctrl-]");
  terminal.press("\x1d");
  await terminal.shows("Now press c");
  terminal.press("c");
  await terminal.shows("Allow once");
  await reaches(sandbox, SIGN_IN.summary, "active");
  expect(sandbox.read("out.txt")).toBeUndefined();
  await terminal.answer("Allow once", "1");
  await terminal.shows("Done.");
  expect(sandbox.read("out.txt")).toBe("");
  expect(readdirSync(`${sandbox.home}/.gemini`, { recursive: true }).join()).not.toContain("tether");
});
