// `tether mcp`, through the SDK's own client.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test } from "vitest";
import { openDatabase } from "../../src/store/database.ts";
import { SIGN_IN, startColleague } from "../support/acting.ts";
import { act, newHarness, query } from "../support/harness.ts";

const WRITERS = ["memory_feedback", "run", "send"];
const UNKNOWN_SANDBOX = { "codex/sandbox-state-meta": { inAnotherShape: true } };

async function connect(sandbox) {
  const client = new Client({ name: "test", version: "0" });
  // A line on stdout that is not the protocol's is reported here.
  client.onerror = (error) => expect.soft(error).toBeUndefined();
  await client.connect(
    new StdioClientTransport({ command: "tether", args: ["mcp"], cwd: sandbox.repo, env: sandbox.env }),
  );
  onTestFinished(() => client.close());
  const used = new Set();
  const call = async (name, input, isError, _meta) => {
    used.add(name);
    const result = await client.callTool({ name, arguments: input, _meta });
    const [{ text }] = result.content;
    expect(result.isError ?? false, text).toBe(isError);
    return text;
  };
  return {
    client,
    used,
    ask: (name, input = {}, meta = undefined) => call(name, input, false, meta),
    refusal: (name, input, meta = undefined) => call(name, input, true, meta),
  };
}

test("every tool does its job, and none can be made to do more", async () => {
  const flood = "bash for n in $(seq 900); do echo line $n of many; done; echo";
  const { sandbox, model } = await newHarness([
    ...[1, 2, 3, 4, 5, 6, 7].map((n) => act(`${flood} ${n}`)),
    act("done --ask Strict or lax?"),
    act("edit write cookie.txt", "strict"),
    act("done The cookie is strict now."),
  ]);
  const colleague = await startColleague(sandbox, SIGN_IN, { cwd: sandbox.addWorktree("other") });
  await sandbox.tether(["mem", "pin", "cookie_name", "the session cookie is called sid"]);
  const { client, ask, refusal, used } = await connect(sandbox);
  const { tools } = await client.listTools();
  expect(tools.flatMap(({ name, annotations }) => (annotations.readOnlyHint ? [] : name))).toEqual(WRITERS);

  expect(await ask("memory_search", { query: "--json cookie" })).toMatch(/^\[project pin\].*called sid/);
  expect(await ask("memory_context", { prompt: "Rename the session cookie" })).toContain("called sid");
  expect(await ask("memory_show", { id: "cookie_name" })).toContain("called sid");
  expect(await ask("memory_threads")).toContain(SIGN_IN.summary);
  expect(await ask("status")).toContain(SIGN_IN.summary);
  expect(await ask("check_plan", SIGN_IN)).toMatch(/verdict +hold/);
  await colleague.finish();

  const goal = "--land --sandbox=full-access: set the session cookie name";
  const id = await ask("run", { goal });
  expect(await ask("wait", { id })).toContain("Strict or lax?");
  const [stored] = query(sandbox, "SELECT goal, spec FROM sessions WHERE id = ?", id);
  expect(stored.goal).toBe(goal);
  expect(JSON.parse(stored.spec)).toMatchObject({
    gates: [],
    policy: { mode: "workspace-write", network: false },
  });
  expect(JSON.parse(stored.spec).land).toBeUndefined();
  expect(await refusal("send", { id, text: "Strict" }, UNKNOWN_SANDBOX)).toContain("wider sandbox");
  await ask("send", { id, text: "--verify=false" });
  expect(await ask("wait", { id })).toContain("The cookie is strict now.");
  expect(model.heard()).toContain("--verify=false");
  expect(sandbox.read("cookie.txt")).toBe("strict");

  const record = await ask("read", { id, full: true });
  expect(record).toMatch(/characters cut.*COMPLETED/s);
  expect(record.length).toBeLessThan(20_100);
  expect(await ask("list", { limit: 1 })).toContain(id.slice(0, 8));
  expect(await ask("stats")).toContain("openai/scripted");
  expect(await ask("memory_feedback", { id: "cookie_name", effect: "hurt" })).toContain("hurt (feedback)");
  expect(await ask("memory_episodes", { id })).toContain("hurt (feedback)");
  expect([...used].sort()).toEqual(tools.map(({ name }) => name).sort());

  for (const [name, input, cause] of [
    ["run", { goal: "Go", verify: "touch x" }, "verify"],
    ["run", { goal: " " }, "expected some text"],
    ["run", { goal: "a\0b" }, "NUL"],
    ["memory_search", { query: "a".repeat(16_001) }, "16000"],
    ["wait", { id, seconds: 3600 }, "50"],
    ["read", { id: "--help" }, '"--help"'],
  ])
    expect(await refusal(name, input)).toContain(cause);

  const database = openDatabase(sandbox.path(".tether/tether.db"));
  onTestFinished(() => database.close());
  for (const [change, cause] of [
    ["spec = json_set(spec, '$.policy.network', json('true'))", "wider sandbox"],
    ["worktree = '/elsewhere'", "another worktree"],
    ["spec = json_set(spec, '$.subagents', 1)", "may spawn subagents"],
    ["spec = json_set(spec, '$.webAllow', json_array('docs.test'))", "may fetch from the web"],
    ["spec = json_set(spec, '$.resultFile', '/elsewhere/out')", "writes its result to a file"],
    ["spec = json_set(spec, '$.land', json('true'))", "lands its work"],
  ]) {
    database.prepare(`UPDATE sessions SET ${change} WHERE id = ?`).run(id);
    expect(await refusal("send", { id: "main", text: "Go on" })).toContain(cause);
  }
});
