// What is left of a real Claude Code session whose wrapper is killed.
import { expect, test } from "vitest";
import { newSandbox, SIGN_IN, startClaude } from "../support/acting.ts";
import { query } from "../support/harness.ts";
import { bash, gate, statePlan } from "../support/scripted-model.mjs";
import { startProvider } from "../support/scripted-synthesis.ts";

const RULE = "Sign-in must compare token expiry in UTC, because our servers differ in their time zones.";

test("a session that is killed just after its first change keeps its prompt and plan, and gets its one job", async () => {
  const sandbox = newSandbox();
  const observe = ({ traces }) => [
    { kind: "decision", title: "Expiry in UTC", text: RULE, files: [], traces: traces.map(({ id }) => id) },
  ];
  const provider = await startProvider(sandbox, { observe });
  sandbox.write(`${sandbox.home}/.config/tether/config.yaml`, provider.config);
  const next = gate();
  const model = await sandbox.model([[statePlan(SIGN_IN), bash("echo hi > out.txt")], next.before()]);
  const run = startClaude(sandbox, model, { prompt: RULE, args: ["--allowedTools", "Bash"] });
  await next.reached;
  run.kill("SIGKILL");

  expect(sandbox.read("out.txt")).toBe("hi\n");
  expect(query(sandbox, "SELECT type FROM events ORDER BY seq LIMIT 2")).toEqual([
    { type: "prompt" },
    { type: "plan" },
  ]);
  await expect
    .poll(() => query(sandbox, "SELECT state FROM jobs"), { timeout: 80_000 })
    .toEqual([{ state: "done" }]);
  expect(query(sandbox, "SELECT goal, failure FROM sessions")).toEqual([{ goal: RULE, failure: "killed" }]);
  expect(await sandbox.json(["mem", "list", "--kind", "memory"])).toMatchObject([{ text: RULE }]);
});
