// --land for plain commands and tether's own agent, through the built command.
import { expect, test } from "vitest";
import { callsWait, newSandbox, reaches, SIGN_IN, startCommand } from "../support/acting.ts";
import { act, latestSession, scriptModel } from "../support/harness.ts";

function openClone(options = {}) {
  const sandbox = newSandbox(options);
  sandbox.setGitUser();
  const wrap = (name, script, ...flags) =>
    sandbox.tether(["wrap", "-w", name, "--land", ...flags, "sh", "-c", script]);
  const branches = () => sandbox.git("branch", "--format=%(refname:short)").trim().split("\n");
  return { sandbox, wrap, branches };
}

test("a command's work lands once it has succeeded, before its waiter starts, and its worktree goes", async () => {
  const { sandbox, wrap, branches } = openClone();
  const first = startCommand(sandbox, SIGN_IN, { flags: ["-w", "first", "--land"] });
  const { worktree } = await reaches(sandbox, SIGN_IN.summary, "active");
  await first.spoke;
  await expect.poll(() => first.stdout).toBe("started\n");
  sandbox.write(`${worktree}/src/auth.js`, "function signIn(user) {}\n");
  const second = wrap(
    "second",
    "sed -i s/user/user,key/ src/auth.js",
    "--plan",
    "Give signIn in src/auth.js a key",
  );
  await reaches(sandbox, "Give signIn in src/auth.js a key", "held");

  expect(await first.finish()).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("first landed on main"),
  });
  expect(await second).toMatchObject({ code: 0 });
  expect(sandbox.read("src/auth.js")).toBe("function signIn(user,key) {}\n");
  expect([branches(), sandbox.read(`${worktree}/package.json`)]).toEqual([["main"], undefined]);

  const failed = await wrap("third", "touch half; exit 7");
  expect(failed).toMatchObject({ code: 7, stderr: expect.stringContaining("has not landed") });
  expect(sandbox.read("half")).toBeUndefined();
});

test("a command's conflict is left for an agent, which hears of it with its goal", async () => {
  const { sandbox, wrap, branches } = openClone();
  const meanwhile = `cd ${sandbox.repo} && echo theirs > new.txt && git add . && git commit -qm 'Their file'`;
  expect(await wrap("mine", `echo mine > new.txt; ${meanwhile}`)).toMatchObject({
    code: 4,
    stderr: expect.stringContaining("tether wrap -w mine --land claude"),
  });

  const model = await scriptModel(sandbox, [
    act("done"),
    act("bash echo both > new.txt"),
    act("done Mended"),
  ]);
  const run = await sandbox.tether(["run", "-w", "mine", "--land", "Finish it"]);
  expect(run).toMatchObject({ code: 0, stdout: "Mended\n" });
  expect(run.stderr).not.toContain("erased");
  expect(model.requests[0].news).toMatch(/could not be added to main.*new\.txt.*Their file/s);
  expect(model.requests[1].news).toContain("still conflict markers");
  expect([sandbox.read("new.txt"), branches()]).toEqual(["both\n", ["main"]]);
  expect(await latestSession(sandbox)).toMatchObject({ state: "COMPLETED", result: "Mended" });

  await scriptModel(sandbox, [act("bash echo more >> new.txt"), act("done")]);
  expect(await sandbox.tether(["send", (await latestSession(sandbox)).id, "Add more"])).toMatchObject({
    code: 0,
  });
  expect([sandbox.read("new.txt"), branches()]).toEqual(["both\nmore\n", ["main"]]);
});

test("an agent that resolves an earlier command's conflict through the shell has erased nothing", async () => {
  const { sandbox, wrap } = openClone({ files: { list: "first\n" } });
  const meanwhile = `cd ${sandbox.repo} && echo first task27x task31x > list && git commit -qam Theirs`;
  const mine = await wrap("mine", `echo first task28x > list; ${meanwhile}`, "--plan", "Add to list");
  expect(mine.code).toBe(4);

  const both = "first task27x task31x task28x";
  await scriptModel(sandbox, [act(`bash echo ${both} > list`), act("done")]);
  const run = await sandbox.tether(["run", "-w", "mine", "--land", "Finish it"]);
  expect(run.stderr).not.toContain("erased");
  expect(sandbox.read("list")).toBe(`${both}\n`);
});

test.each([
  ["waits for", false],
  ["is stacked on", true],
])(
  "whoever comes to mend a conflict does not wait behind a command that %s that very work",
  async (_how, isOlder) => {
    const { sandbox, wrap } = openClone({ files: { "list.txt": "first\n" } });
    // A worktree from before the base branch moved can take the work in, and is then stuck behind that branch.
    if (isOlder) await sandbox.tether(["wrap", "-w", "later", "true"]);
    const meanwhile = `cd ${sandbox.repo} && echo theirs > list.txt && git commit -qam Theirs`;
    expect((await wrap("mine", `echo mine > list.txt; ${meanwhile}`, "--plan", "Add to list.txt")).code).toBe(
      4,
    );
    const waiter = wrap("later", "echo later >> list.txt", "--plan", "Extend list.txt");
    await (isOlder ? callsWait(sandbox) : reaches(sandbox, "Extend list.txt", "held"));

    await scriptModel(sandbox, [act("bash echo mine theirs > list.txt"), act("done")]);
    expect((await sandbox.tether(["run", "-w", "mine", "--land", "Mend list.txt"])).code).toBe(0);
    expect([(await waiter).code, sandbox.read("list.txt")]).toEqual([0, "mine theirs\nlater\n"]);
  },
);

test("a pipeline lands after its last stage, and a dirty base is left to the user, who resumes it", async () => {
  const stages = "name: two\nstages:\n  - {id: one, goal: First}\n  - {id: two, goal: Second}\n";
  const { sandbox } = openClone({ files: { "two.yaml": stages, "a.txt": "old\n" } });
  await scriptModel(sandbox, [
    act("bash echo new > a.txt"),
    act("done"),
    act("bash touch b.txt"),
    act("done"),
  ]);
  sandbox.write("a.txt", "the user's\n");
  const run = await sandbox.tether(["pipeline", "-w", "two", "--land", "two.yaml", "Do it"]);
  const { id, failure } = await latestSession(sandbox);
  expect([run.code, failure, sandbox.read("a.txt")]).toEqual([1, "land_blocked", "the user's\n"]);

  sandbox.git("checkout", "a.txt");
  expect(await sandbox.tether(["pipeline", "--resume", id])).toMatchObject({ code: 0 });
  expect(sandbox.git("show", "--name-only", "--format=")).toBe("a.txt\nb.txt\n");
});

test("--land is refused before anything starts where nothing could land", async () => {
  const { sandbox, branches } = openClone();
  const wrap = (flags, options) => sandbox.tether(["wrap", ...flags, "--land", "touch", "ran"], options);
  const refused = (why) => ({ code: 1, stderr: expect.stringContaining(why) });
  expect(await wrap([])).toMatchObject(refused("Add -w NAME"));
  expect(await wrap(["-w", "x"], { env: { TETHER_WRAPPED: "outer" } })).toMatchObject(
    refused("user's decision"),
  );
  sandbox.write(`${sandbox.home}/.gitconfig`, "[user]\nuseConfigOnly = true\n");
  expect(await wrap(["-w", "x"])).toMatchObject(refused("no identity"));
  expect([sandbox.read("ran"), branches()]).toEqual([undefined, ["main"]]);
});
