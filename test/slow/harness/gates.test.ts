import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { isGone } from "../../support/acting.ts";
import { act, events, latestSession, newHarness, query } from "../../support/harness.ts";
import { FASTIFY } from "../../support/sandbox.mjs";

const FAILING_TEST = `
const assert = require("node:assert");
const { test } = require("node:test");
const noop = require("./lib/noop-set.js");
test("a set that ignores writes has nothing in it", () => assert.equal(noop().has("a"), false));
`;

test("a session fixes a failing test in a real package after one rejected done", async () => {
  const manifest = JSON.parse(readFileSync(`${FASTIFY}/package.json`, "utf8"));
  const files = {
    "noop.check.js": FAILING_TEST,
    "package.json": JSON.stringify({ ...manifest, scripts: { test: "node --test noop.check.js" } }),
  };
  const { sandbox, model, run } = await newHarness(
    [
      act("done All good"),
      act("edit view lib/noop-set.js"),
      act("edit replace lib/noop-set.js 'return true' 'return false'"),
      act("done", "The set isn't full any more."),
    ],
    { tree: FASTIFY, files },
  );
  const ended = await run("--verify", "npm test", "Make the test pass");
  expect(ended).toMatchObject({ code: 0, stdout: "The set isn't full any more.\n" });
  expect(ended.stderr).toMatch(
    /1 {2}done All good.*gate_fail.*2 {2}edit view.*3 {2}edit replace.*completed in 4 steps/s,
  );
  expect(model.requests[1].news).toMatch(/^\[VERIFICATION GATE FAILED: npm test.*fail 1/s);
  expect(events(sandbox)).toEqual(["gate_fail", "ok", "ok", "completed"]);
  expect(sandbox.git("status", "--porcelain")).toBe(" M lib/noop-set.js\n");

  const treeBefore = sandbox.git("rev-parse", "HEAD^{tree}").trim();
  sandbox.commit();
  expect(query(sandbox, "SELECT step, outcome, tree FROM evidence")).toEqual([
    { step: 1, outcome: "failed", tree: treeBefore },
    { step: 4, outcome: "passed", tree: sandbox.git("rev-parse", "HEAD^{tree}").trim() },
  ]);
});

test("three failures in a row end the session, and a message gives it three more tries", async () => {
  const done = act("done");
  const { sandbox, model, run } = await newHarness([
    done,
    done,
    act("bash true"),
    done,
    done,
    act("bash touch ok"),
    done,
  ]);
  const ended = await run("--verify", "echo no ok here; test -e ok", "Make it so");
  expect(ended).toMatchObject({ code: 3, stdout: "" });
  expect(ended.stderr).toMatch(/failed three times in a row.*no ok here.*tether send/s);
  expect(model.requests).toHaveLength(4);
  const { id, state, failure } = await latestSession(sandbox);
  expect({ state, failure }).toEqual({ state: "FAILED", failure: "gates" });
  expect(await sandbox.tether(["wait", id])).toMatchObject({ code: 3 });
  expect(await sandbox.tether(["send", id, "Create the file"])).toMatchObject({ code: 0 });
});

test("gates from the flag, the skill and a trusted tether.yaml all count, and cannot be edited away", async () => {
  const files = {
    "tether.yaml": "verify: [test -e c]\n",
    "skills/tidy/SKILL.md": "---\nverify: [has-b]\n---\nBe tidy.\n",
  };
  const { sandbox, model, run } = await newHarness(
    [
      act("bash touch a; : > tether.yaml; echo > skills/tidy/bin/has-b"),
      act("done"),
      act("bash touch b"),
      act("done --ask Is that all?"),
      act("done"),
      act("bash touch c"),
      act("done"),
    ],
    { files },
  );
  sandbox.write("skills/tidy/bin/has-b", "#!/bin/sh\ntest -e b\n", 0o755);
  await sandbox.tether(["trust"]);
  expect(await run("--skill", "tidy", "--verify", "test -e a", "Tidy up")).toMatchObject({ code: 2 });
  expect(await sandbox.tether(["send", (await latestSession(sandbox)).id, "Yes"])).toMatchObject({ code: 0 });
  expect(model.heard()).toMatch(/Read-only file system.*FAILED: has-b.*FAILED: test -e c/s);
  expect(model.requests[0].body.messages[0].content).toMatch(/\n\nBe tidy\.$/);
});

test("an untrusted tether.yaml's gates do not run, and the user is told", async () => {
  const { sandbox, run } = await newHarness([act("done")], {
    files: { "tether.yaml": "verify: touch ran\n" },
  });
  expect(await run("Do it")).toMatchObject({ code: 0, stderr: expect.stringContaining("tether trust") });
  expect(sandbox.read("ran")).toBeUndefined();
});

test("a gate that cannot run is a failure, and says that it is broken", async () => {
  const { model, run } = await newHarness([act("done"), act("done"), act("done")]);
  expect(await run("--verify", "./scripts/missing.sh", "Do it")).toMatchObject({ code: 3 });
  expect(model.requests[1].news).toMatch(/^\[VERIFICATION GATE FAILED.*The gate itself is broken/s);
});

test("npm with no package.json is a broken gate", async () => {
  const { model, run } = await newHarness([act("done"), act("done --ask What now?")], {
    files: { "a.txt": "" },
  });
  await run("--verify", "npm test", "Do it");
  expect(model.requests[1].news).toContain("broken: there is no package.json");
});

test("an inline program is a gate like any other", async () => {
  const { run } = await newHarness([act("done"), act("edit write notes.md", "# Módulo 1\n"), act("done")]);
  const gate = "awk '/Módulo/ { found = 1 } END { exit !found }' notes.md";
  expect(await run("--verify", gate, "Write the notes")).toMatchObject({ code: 0 });
});

test("a gate with a secret runs as written, and must be given again to resume", async () => {
  const gate = `test ${"ghp_".padEnd(40, "a1B2")} != "" && echo "$0" >/dev/null && test ${"ghp_".padEnd(40, "a1B2")} = "ghp_$(printf 'a1B2%.0s' 1 2 3 4 5 6 7 8 9)"`;
  const { sandbox, run } = await newHarness([act("done"), act("done")]);
  const id = (await run("--headless", "--verify", gate, "Do it")).stdout.trim();
  expect(await sandbox.tether(["wait", id])).toMatchObject({ code: 0 });
  expect(await sandbox.tether(["send", id, "Again"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("held a secret"),
  });
  expect(await sandbox.tether(["send", id, "--verify", gate, "Again"])).toMatchObject({ code: 0 });
});

test("a command past its time limit returns, and leaves no process", async () => {
  const { sandbox, model, run } = await newHarness(
    [act("bash sleep 600 & echo $! > pid; echo begun; sleep 600"), act("done")],
    { files: { "tether.yaml": "command_timeout: 1\n" } },
  );
  expect(await run("--sandbox", "full-access", "Wait")).toMatchObject({ code: 0 });
  expect(model.requests[1].news).toBe("begun\n[stopped at the time limit of 1 s]");
  await expect.poll(() => isGone(Number(sandbox.read("pid")))).toBe(true);
});
