// The edit guard under the real Claude Code, in worktrees of Fastify.
import { join } from "node:path";
import { expect, test } from "vitest";
import { logOf, newSandbox, reaches, startAgent } from "../support/acting.ts";
import { FASTIFY_SOURCE } from "../support/sandbox.mjs";
import { bash, call, gate, say, statePlan } from "../support/scripted-model.mjs";

const REPLY = "lib/reply.js";
const RAISE = [REPLY, "intValue > 599", "intValue > 699"];
const LOWER = [REPLY, "intValue > 599", "intValue > 499"];
/** The same, once the other's edit is in its tree. */
const LOWER_AFTER_SYNC = [...LOWER, "intValue > 699"];
const TRIM = [REPLY, "['content-type'] = type", "['content-type'] = type.trim()"];
/** Says nothing of the file, so that only the edit can collide. */
const VAGUE = { summary: "Carry out the request", changes: ["docs/index.md"] };

const fastify = () => newSandbox({ ...FASTIFY_SOURCE, files: { "CHANGELOG.md": "# Changes\n\n- 4.20.0\n" } });

/** An agent in a worktree of its own. It plans and edits, makes a refused edit again, and then works on until `done`. */
async function hire(mode, sandbox, branch, plan, edits, later = []) {
  const cwd = sandbox.addWorktree(branch);
  const editOf = (path, old_string, new_string) =>
    call("Edit", { file_path: join(cwd, path), old_string, new_string });
  const calls = edits.map(([path, old, text]) => editOf(path, old, text));
  const retries = edits.flatMap(([path, old, text, synced = old]) => [
    call("Read", { file_path: join(cwd, path) }),
    editOf(path, synced, text),
  ]);
  const done = gate();
  const again = (next) => (seen) => (seen.failed ? retries : next(seen));
  const finishing = done.before(later.length > 0 ? later : [say("Finished.")]);
  const model = await sandbox.model([[statePlan(plan), ...calls], again(finishing), () => finishing()]);
  const agent = await startAgent(mode, sandbox, model, { cwd });
  const hasEdited = () => edits.every(([path, , text]) => sandbox.read(join(cwd, path)).includes(text));
  return { ...agent, cwd, model, done, hasEdited };
}

async function expectNobodyWaited(sandbox) {
  expect((await logOf(sandbox)).map(({ event }) => event).filter((event) => event !== "collide")).toEqual([
    "submit",
    "continue",
    "submit",
    "continue",
  ]);
}

test("two agents edit distant functions of one file, and neither waits", async () => {
  const sandbox = fastify();
  const a = await hire("headless", sandbox, "a", { summary: "Allow more codes", changes: [REPLY] }, [RAISE]);
  await a.done.reached;
  const b = await hire("headless", sandbox, "b", { summary: "Strip stray spaces", changes: [REPLY] }, [TRIM]);
  await b.done.reached;
  expect([a.hasEdited(), b.hasEdited()]).toEqual([true, true]);
  await expectNobodyWaited(sandbox);
});

test("an unplanned edit to the same lines is held before the write, and resumes with the diff", async () => {
  const sandbox = fastify();
  const a = await hire("headless", sandbox, "a", { summary: "Allow more codes", changes: [REPLY] }, [RAISE]);
  await a.done.reached;
  const b = await hire("headless", sandbox, "b", VAGUE, [LOWER_AFTER_SYNC]);
  await expect.poll(b.shown).toContain(`git cannot merge with this edit to ${REPLY}`);
  expect(sandbox.git("-C", b.cwd, "status", "--porcelain")).toBe("");

  a.done.open();
  await expect.poll(a.said).toContain("Finished.");
  await a.quit();
  await b.done.reached;
  expect(b.hasEdited()).toBe(true);
  expect(b.model.requests[1].news).toMatch(/on branch a finished "Allow more codes".*^\+.*intValue > 699/ms);
});

test("both add to package.json and to CHANGELOG.md, and neither waits", async () => {
  const sandbox = fastify();
  const adding = (name) => [
    { summary: `Add ${name} as a dependency`, changes: ["package.json", "CHANGELOG.md"] },
    [
      ["package.json", '"dependencies": {', `"dependencies": {\n    "${name}": "1",`],
      ["CHANGELOG.md", "- 4.20.0", `- Add ${name}\n- 4.20.0`],
    ],
  ];
  const a = await hire("headless", sandbox, "a", ...adding("chalk"));
  await a.done.reached;
  const b = await hire("headless", sandbox, "b", ...adding("lodash"));
  await b.done.reached;
  expect([a.hasEdited(), b.hasEdited()]).toEqual([true, true]);
  await expectNobodyWaited(sandbox);
  for (const path of ["package.json", "CHANGELOG.md"])
    expect(b.model.heard()).toContain(`has changes to ${path} that git cannot merge`);
});

test("a squash merge clears the claim", async () => {
  const sandbox = fastify();
  sandbox.write(`${sandbox.home}/.config/tether/config.yaml`, "unmerged: hold\n");
  const plan = { summary: "Allow more codes", changes: [`${REPLY}#Reply.code`] };
  const commit = bash("git -c user.name=a -c user.email=a@example.com commit -am Raise");
  const a = await hire("headless", sandbox, "a", plan, [RAISE], [commit]);
  a.done.open();
  await a.quit();
  await reaches(sandbox, plan.summary, { state: "unmerged", claims: plan.changes });

  const b = await hire("headless", sandbox, "b", { ...plan, summary: "Allow fewer codes" }, [
    LOWER_AFTER_SYNC,
  ]);
  await expect.poll(b.shown).toContain("on a (finished, not merged)");
  expect(b.hasEdited()).toBe(false);
  sandbox.git("merge", "--squash", "a");
  sandbox.commit();
  await b.done.reached;
  expect(b.hasEdited()).toBe(true);
  await reaches(sandbox, plan.summary, { state: "merged", claims: [] });
});

test("the hotkey releases a held edit in the TUI, and the model never hears of it", async () => {
  const sandbox = fastify();
  const a = await hire("headless", sandbox, "a", { summary: "Allow more codes", changes: [REPLY] }, [RAISE]);
  await a.done.reached;
  const b = await hire("TUI", sandbox, "b", VAGUE, [LOWER]);
  await b.terminal.shows("Ctrl-]");
  expect(b.hasEdited()).toBe(false);
  b.terminal.press("\x1dc");
  await b.done.reached;
  expect(b.hasEdited()).toBe(true);
  expect(b.model.heard()).not.toMatch(/Ctrl-\]|tether allow/);
});

test("a shell write that collides is told to its author at once, and to the other at its next read", async () => {
  const sandbox = fastify();
  const read = call("Read", { file_path: sandbox.path("package.json") });
  const a = await hire(
    "headless",
    sandbox,
    "a",
    { summary: "Allow more codes", changes: [REPLY] },
    [RAISE],
    [read],
  );
  await a.done.reached;
  const model = await sandbox.model([[statePlan(VAGUE), bash(`sed -i 's/> 599/> 499/' ${REPLY}`)]]);
  const b = await startAgent("headless", sandbox, model, { cwd: sandbox.addWorktree("b") });
  await b.quit();
  expect(model.requests[1].news).toContain("Both changes have been made");
  await expect.poll(a.shown).toContain("tether: collision with claude");
  a.done.open();
  await a.quit();
  expect(a.model.requests[2].news).toContain(`ran a command whose changes to ${REPLY} collide`);
});
