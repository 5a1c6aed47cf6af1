import fc from "fast-check";
import { expect, test } from "vitest";
import { policyOf } from "../../../../src/harness/spec.ts";
import { readSpawnRequest } from "../../../../src/harness/subagents/spawn-request.ts";
import { specOfSubagent } from "../../../../src/harness/subagents/terms.ts";
import { allowsHost } from "../../../../src/harness/tools/web/hosts.ts";

const PARENT = {
  ...{ model: "openai/m", maxSteps: 9, gates: ["npm test"], givenGates: [], skill: null, land: true },
  ...{ tools: ["edit", "agent"], webAllow: ["*.a.test"], subagents: 3, outputSchema: "{}", resultFile: "/r" },
  policy: { mode: "workspace-write", network: true },
};
const spawn = (line, { spec = PARENT, isSubagent = false, spawned = [] } = {}) =>
  specOfSubagent({ spec, isSubagent, spawned }, readSpawnRequest(line));

test.each([
  ["'Explain --read-only'", { goal: "Explain --read-only" }],
  ["Don't touch --force", { goal: "Don't touch --force" }],
  ['-w --tools=edit,mem "Fix it"', { goal: "Fix it", hasWorktree: true, tools: ["edit", "mem"] }],
  ["'Look around' --read-only --max-tokens 50", { goal: "Look around", mode: "read-only", maxTokens: 50 }],
  ['--tools "edit, mem" "a.js" needs tests', { goal: '"a.js" needs tests', tools: ["edit", "mem"] }],
])("agent spawn %s", (line, request) => expect(readSpawnRequest(line)).toEqual(request));

test("a long goal comes on stdin", () => {
  expect(readSpawnRequest("--worktree", "Do this\n- and that\n").goal).toBe("Do this\n- and that");
});

test.each([
  ["--worktree", "there is no goal"],
  ["Look around --read-only", "put --read-only before the goal"],
  ["Look around --sandbox read-only", "put --sandbox read-only before the goal"],
  ["--readonly Look", "has no option --readonly"],
  ["--read-only=false Look", "takes no value"],
  ["--max-tokens lots Go", "expected a whole number"],
  ["--sandbox full-access Go", "wider than your own sandbox"],
  ["--tools bash Go", 'you have no tool "bash"'],
  ["--web-allow a.test Go", "may not fetch from a.test"],
  ["--subagents 3 Go", "that makes 4 subagents, and you have 3 left"],
  ["-w --read-only Go", "no use for a worktree"],
])("agent spawn %s is refused", (line, cause) => expect(() => spawn(line)).toThrow(cause));

test("a subagent has its parent's tools and hosts, but not what judges or delivers the whole", () => {
  const { model, maxSteps, tools, webAllow, policy } = PARENT;
  expect(spawn("Go")).toEqual({
    model,
    maxSteps,
    tools,
    webAllow,
    policy,
    gates: [],
    givenGates: [],
    skill: null,
  });
  const hosts = ["--no-network", "--tools edit", "--tools web", "--web-allow x.a.test"].map(
    (option) => spawn(`${option} Go`).webAllow,
  );
  expect(hosts).toEqual([[], [], ["*.a.test"], ["x.a.test"]]);
});

test("those that a subagent may spawn count against its parent, and can spawn none", () => {
  expect(() => spawn("Go", { spawned: [spawn("--subagents 2 Go")] })).toThrow("your limit of 3 subagents");
  expect(() => spawn("--subagents 1 Go", { isSubagent: true })).toThrow("cannot have any of their own");
});

test("no options give a subagent more than its parent has", () => {
  const modes = ["read-only", "workspace-write", "full-access"];
  const options = fc.shuffledSubarray(
    [
      ...modes.map((mode) => `--sandbox ${mode}`),
      ...["bash", "edit", "web"].map((tool) => `--tools ${tool}`),
      ...["a.test", "*.a.test", "x.a.test", "x.a.test:81"].map((host) => `--web-allow ${host}`),
      ...["--no-network", "--read-only", "-w"],
    ],
    { maxLength: 3 },
  );
  const parents = fc.record({
    policy: fc.record({ mode: fc.constantFrom(...modes), network: fc.boolean() }),
    tools: fc.subarray(["bash", "edit"]),
    webAllow: fc.subarray(["a.test", "*.a.test"]),
  });
  let granted = 0;
  const property = fc.property(parents, options, (terms, words) => {
    const spec = { ...PARENT, ...terms };
    const child = tryTo(() => spawn(`${words.join(" ")} Go`, { spec }));
    if (!child) return;
    granted++;
    expect(policyOf(spec).allows(policyOf(child))).toBe(true);
    expect(spec.tools).toEqual(expect.arrayContaining(child.tools));
    expect(child.webAllow.filter((host) => !allowsHost(spec.webAllow, host))).toEqual([]);
  });
  fc.assert(property, { seed: 24, numRuns: 300 });
  expect(granted).toBeGreaterThan(50);
});

function tryTo(make) {
  try {
    return make();
  } catch {
    return undefined;
  }
}
