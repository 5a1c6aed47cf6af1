import fc from "fast-check";
import { expect, test } from "vitest";
import { rejectionOf } from "../../src/gates/rejection.ts";
import { Verification } from "../../src/gates/verification.ts";
import { treeState } from "../../src/system/git/tree-state.ts";
import { openSandbox } from "../../src/system/sandbox/sandbox.ts";
import { findWorkspace } from "../../src/system/workspace.ts";
import { isGone, newSandbox } from "../support/acting.ts";

async function openGates(files = {}) {
  const sandbox = newSandbox({ files: { "package.json": "{}\n", ...files } });
  const workspace = await findWorkspace(sandbox.repo);
  const shell = await openSandbox({ policy: undefined, workspace, cwd: sandbox.repo, env: sandbox.env });
  sandbox.onClose(() => shell.close());
  const runs = [];
  const gates = (commands, parts = {}) => {
    const onResults = (results, tree, rejection) => runs.push({ results, tree, rejection });
    const verification = new Verification({
      commands,
      sandbox: shell,
      workspace,
      timeoutMs: 60_000,
      onResults,
      ...parts,
    });
    return { verification, run: (signal = new AbortController().signal) => verification.run({ signal }) };
  };
  return { sandbox, shell, workspace, runs, gates };
}

test("gates run in order as far as the first failure, and are tied to the tree as it was before them", async () => {
  const { sandbox, workspace, runs, gates } = await openGates();
  const before = await treeState(workspace);
  const verdict = await gates(["touch first", "echo why; exit 4", "touch third"]).run();
  expect(verdict.rejection).toMatch(/^\[VERIFICATION GATE FAILED: echo why; exit 4 exited 4\]\nwhy\n/);
  expect(runs).toMatchObject([
    {
      results: [{ outcome: "passed" }, { outcome: "failed", exitCode: 4 }],
      tree: before,
      rejection: verdict.rejection,
    },
  ]);
  expect(await treeState(workspace)).not.toBe(before);
  expect(sandbox.read("third")).toBeUndefined();
});

test("three failures in a row exhaust the gates, and a pass or a prompt starts the count again", async () => {
  const { sandbox, gates } = await openGates();
  const { verification, run } = gates(["rm token"]);
  const next = async (count) => {
    const verdicts = [];
    while (verdicts.length < count) verdicts.push((await run()).gates);
    return verdicts.join(" ");
  };
  expect(await next(2)).toBe("failed failed");
  sandbox.write("token", "");
  expect(await next(4)).toBe("passed failed failed exhausted");
  verification.forgetFailures();
  expect(await next(1)).toBe("failed");
});

test("a gate that cannot run is called broken, and one that finds a fault is not", async () => {
  const { gates } = await openGates({
    "plain.sh": "true\n",
    "needs.cjs": 'require("./gone.cjs");\n',
    "imports.mjs": 'import "./gone.mjs";\n',
    "outer.sh": "node gone.js\n",
    "bad.js": "(\n",
    "bad.sh": "if then\n",
  });
  const expected = {
    "./missing.sh": "broken",
    "./plain.sh": "broken",
    "no-such-program": "broken",
    "sh missing.sh": "broken",
    "bash missing.sh": "broken",
    "node missing.js": "broken",
    "node scripts/missing.mjs": "broken",
    "python3 missing.py": "broken",
    "npm run missing": "broken",
    "if true; then": "broken",
    "echo 'unclosed": "broken",
    "node needs.cjs": "failed",
    "node imports.mjs": "failed",
    "sh outer.sh": "failed",
    "node bad.js": "failed",
    "sh bad.sh": "failed",
    "grep x missing.txt": "failed",
    "echo 'syntax error'; exit 2": "failed",
    "kill -9 $$": "failed",
  };
  const found = {};
  for (const command of Object.keys(expected)) {
    const { failure, rejection } = await gates([command]).run();
    found[command] = failure.outcome;
    expect(rejection.includes("The gate itself is broken"), command).toBe(failure.outcome === "broken");
  }
  expect(found).toEqual(expected);
});

test("a gate that its sandbox cannot start is broken", async () => {
  const { shell, gates } = await openGates();
  shell.close();
  expect((await gates(["true"]).run()).rejection).toMatch(/the sandbox is closed\nThe gate itself is broken/);
});

test("a gate that passes its time limit is broken, and its whole process group is gone", async () => {
  const { sandbox, gates } = await openGates();
  const command = "sleep 600 & echo $! > pids; sleep 600 & echo $! $$ >> pids; wait";
  const { rejection } = await gates([command], { timeoutMs: 1500 }).run();
  expect(rejection).toContain("The gate itself is broken: it did not end within 1.5 s");
  const pids = sandbox.read("pids").trim().split(/\s+/).map(Number);
  await expect.poll(() => pids.map(isGone)).toEqual([true, true, true]);
  expect((await gates(["sleep 600 & sleep 600"], { timeoutMs: 100 }).run()).failure.outcome).toBe("broken");
});

test("an aborted run has no verdict and leaves no result", async () => {
  const { sandbox, runs, gates } = await openGates();
  const abort = new AbortController();
  const verdict = gates(["true", "trap 'exit 0' TERM; touch begun; sleep 600 & wait"]).run(abort.signal);
  await expect.poll(() => sandbox.read("begun")).toBe("");
  abort.abort();
  expect([await verdict, runs]).toEqual([undefined, []]);
});

test("a blank gate is refused", async () => {
  const { gates } = await openGates();
  expect(() => gates(["true", " \n"])).toThrow("a gate is blank");
});

test("a rejection is short, and keeps the output's last line", () => {
  const lines = fc.array(fc.string({ unit: "grapheme", maxLength: 400, size: "max" }), {
    maxLength: 100,
    size: "max",
  });
  fc.assert(
    fc.property(lines, (noise) => {
      const result = { command: "npm test", exitCode: 1, output: `${noise.join("\n")}\n2 tests failed\n` };
      const { rejection } = rejectionOf(result, undefined, "");
      expect(rejection).toContain("\n2 tests failed\n");
      expect(rejection.length).toBeLessThan(4300);
    }),
    { seed: 1, numRuns: 50 },
  );
});
