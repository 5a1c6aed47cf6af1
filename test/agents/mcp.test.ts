// Real agents under `tether wrap`, with `tether mcp` added as the guide says.
import { expect, test } from "vitest";
import { newSandbox, STORE, startClaude } from "../support/acting.ts";
import { codex } from "../support/drivers/codex.ts";
import { act, query, scriptModel } from "../support/harness.ts";
import { call, statePlan } from "../support/scripted-model.mjs";

const ownRun = (sandbox) => query(sandbox, "SELECT id, spec FROM sessions WHERE kind = 'run'")[0];

test("Claude Code finds a memory with no plan, and delegates a run on what it has claimed itself", async () => {
  const sandbox = newSandbox();
  await scriptModel(sandbox, [
    act("edit write src/store.js", "// sid\n"),
    act("done The store is rewritten."),
  ]);
  await sandbox.tether(["mem", "pin", "cookie_name", "the session cookie is called sid"]);
  const added = await sandbox.start("claude mcp add --scope user tether -- tether mcp".split(" ")).ended;
  expect(added).toMatchObject({ code: 0 });
  const use = (tool, input) => call(`mcp__tether__${tool}`, input);
  const goal = "Rewrite src/store.js";
  const model = await sandbox.model([
    [use("memory_search", { query: "session cookie" }), use("run", { goal })],
    [statePlan(STORE), use("run", { goal })],
    () => [use("wait", { id: ownRun(sandbox).id })],
  ]);
  const args = ["--allowedTools=Bash,mcp__tether"];
  const env = { MCP_CONNECTION_NONBLOCKING: "0" };
  expect(await startClaude(sandbox, model, { args, env }).ended).toMatchObject({ code: 0 });
  const [, first, started, waited] = model.requests.map(({ news }) => news);
  expect(first).toMatch(/called sid.*needs a plan/s);
  expect(started).toContain(ownRun(sandbox).id);
  expect(waited).toContain("The store is rewritten.");
  expect(sandbox.read("src/store.js")).toBe("// sid\n");
  expect(query(sandbox, "SELECT * FROM notes WHERE kind = 'output' AND instr(text, 'called sid')")).toEqual(
    [],
  );
});

test("Codex, which passes no variables on, is still known to be wrapped, and a run gets no more than its sandbox", async () => {
  const sandbox = newSandbox();
  const use = (tool, input) =>
    call("exec", `text(await tools.mcp__tether__${tool}(${JSON.stringify(input)}))`);
  const model = await sandbox.model([
    [statePlan(STORE), use("memory_feedback", { id: "abcd", effect: "hurt" })],
    [use("run", { goal: "Rewrite src/store.js" })],
  ]);
  const { url } = await sandbox.model([act("done Looked.")], [], { scriptsChores: true });
  const env = Object.entries({ OPENAI_BASE_URL: `${url}/v1`, XDG_RUNTIME_DIR: sandbox.env.XDG_RUNTIME_DIR })
    .map(([name, value]) => `${name} = "${value}"`)
    .join(", ");
  const config = `mcp_servers.tether = { command = "tether", args = ["mcp", "--model", "openai/scripted"], env = { ${env} }, default_tools_approval_mode = "approve", required = true }`;
  const agent = await codex.start("headless", sandbox, model, { config, args: ["--sandbox", "read-only"] });
  await agent.quit();
  expect(model.heard()).toContain("the user's decision");
  expect(JSON.parse(ownRun(sandbox).spec).policy).toEqual({ mode: "read-only", network: false });
});
