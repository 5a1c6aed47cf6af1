import { existsSync, readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { act } from "../../support/harness.ts";
import { httpError, tokens } from "../../support/scripted-model.mjs";
import { branchesOf, never, newFamily, once } from "../../support/subagents.ts";

const greet = (body) => `export function greet() {\n  return ${body};\n}\n`;
const files = { "greet.js": greet('"hi"'), "notes.txt": "one\n" };
const write = (body) => act("edit write greet.js", greet(body));
const WAIT = act("agent wait");

const processesNamed = (word) =>
  readdirSync("/proc").filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(word);
    } catch {
      return false;
    }
  });

test("a parent's claims hold no subagent, and a conflict between them goes back to it; the base branch stays", async () => {
  const { sandbox, heard, tether } = await newFamily(
    {
      "Rework greet in greet.js": [
        write('"hello"'),
        act("agent spawn --worktree Make greet in greet.js louder"),
        write('"hello, you"'),
        WAIT,
        WAIT,
        act("done"),
      ],
      "Make greet in greet.js louder": [
        act("bash cat greet.js; sed -i s/draft/final/ mine.txt; ls -A"),
        write('"HELLO"'),
        act("done"),
        act("bash cat greet.js"),
        act("done"),
        write('"HELLO, YOU"'),
        act("done Resolved"),
      ],
    },
    { files },
  );
  sandbox.write("notes.txt", "staged\n");
  sandbox.git("add", "notes.txt");
  sandbox.write("notes.txt", "unstaged\n");
  sandbox.write("mine.txt", "a draft of the user's\n");
  sandbox.write(".env", "TOKEN=private\n");
  const base = sandbox.git("rev-parse", "main");

  const { code, stderr } = await tether("run", "--subagents", "1", "Rework greet in greet.js");
  expect(code).toBe(0);
  expect(stderr).not.toMatch(/held by|now conflict/);
  const child = heard("Make greet in greet.js louder");
  expect(child).toMatch(
    /"hello".*conflict with theirs in greet.js.*<{7} incoming.*Not yet: there are conflict markers/s,
  );
  expect(child).not.toContain(".env");
  expect(heard("Rework greet in greet.js")).toMatch(
    /gone back to resolve that \(1 of 3\).*finished: Resolved/s,
  );

  expect(sandbox.read("greet.js")).toBe(greet('"HELLO, YOU"'));
  expect(sandbox.read("mine.txt")).toBe("a final of the user's\n");
  expect(sandbox.git("status", "--porcelain")).toBe(" M greet.js\nMM notes.txt\n?? .env\n?? mine.txt\n");
  expect([sandbox.git("show", ":notes.txt"), sandbox.read("notes.txt")]).toEqual(["staged\n", "unstaged\n"]);
  expect([sandbox.git("rev-parse", "main"), branchesOf(sandbox)]).toEqual([base, ["main"]]);
});

test("a subagent that fails keeps no fellow waiting for ever, and its work outlasts being dropped", async () => {
  const { sandbox, heard, tether } = await newFamily(
    {
      "Split it": [
        [act("agent spawn -w Try French"), act("agent spawn -w Use capitals")],
        WAIT,
        WAIT,
        act("agent drop sub1"),
        WAIT,
        act("done"),
      ],
      "Try French": [write('"salut"'), once(/sub2: held by/, httpError(400, "No more"))],
      "Use capitals": [once(/sub1 +\| \w+ greet.js/, write('"HI"')), write('"HI"'), act("done")],
    },
    { files },
  );
  sandbox.setGitUser();
  const { code, stdout, stderr } = await tether("run", "-w", "job", "--subagents", "2", "--json", "Split it");
  expect(code).toBe(0);
  expect(heard("Split it")).toMatch(/sub1 has failed: .*No more.*cannot go on because of the work of sub1/s);
  expect(sandbox.git("show", "job:greet.js")).toBe(greet('"HI"'));

  const [dropped] = JSON.parse(stdout).subagents;
  expect(dropped).toMatchObject({ state: "FAILED", standing: "dropped" });
  const [, kept] = /the worktree of sub1, (\S+), was kept/.exec(stderr);
  expect(sandbox.read(`${kept}/greet.js`)).toBe(greet('"salut"'));
  const landing = await tether("land", "--all", "--dry-run");
  expect(landing.stdout + landing.stderr).toMatch(new RegExp(`${dropped.branch}.*it is a subagent's`));
});

test("subagents in their parent's folder hold each other, and one's question is the parent's to answer", async () => {
  const { sandbox, heard, tether } = await newFamily(
    {
      "Split it": [
        [act("agent spawn Try French"), act("agent spawn Add a mark")],
        WAIT,
        act("agent send sub1 Informal, please"),
        WAIT,
        act("done"),
      ],
      "Try French": [
        write('"bonjour"'),
        once(/sub2: held by/, act("done --ask Formal or not?")),
        write('"salut"'),
        act("done"),
      ],
      "Add a mark": [
        once(/sub1 +\| \w+ greet.js/, act(`edit replace greet.js '";' '!";'`)),
        act(`edit replace greet.js '";' '!";'`),
        act("done"),
      ],
    },
    { files },
  );
  expect(await tether("run", "--subagents", "2", "Split it")).toMatchObject({ code: 0 });
  expect(heard("Split it")).toContain("sub1 asks: Formal or not?");
  expect(heard("Try French")).toContain("Informal, please");
  expect(sandbox.read("greet.js")).toBe(greet('"salut!"'));
  expect(await sandbox.json(["wait", "main"])).toMatchObject({ goal: "Split it" });
});

test.each([
  ["SIGINT", "it was stopped"],
  ["SIGKILL", "its process was killed"],
])(
  "after a parent's %s no subagent runs on, and the resumed parent gets all their work",
  async (signal, why) => {
    const seconds = `${process.pid}.${signal.length}`;
    const { sandbox, heard, start, tether } = await newFamily(
      {
        "Split it": [
          [act("agent spawn -w Be slow"), act("agent spawn -w Be quick")],
          WAIT,
          act("agent send sub1"),
          WAIT,
          act("done"),
        ],
        "Be slow": [write('"slow"'), act(`bash sleep ${seconds}`), act("done")],
        "Be quick": [act("edit append notes.txt", "two\n"), act("done")],
      },
      { files },
    );
    const run = start("run", "-w", "job", "--subagents", "2", "Split it");
    await run.says(/agent wait/);
    await expect.poll(() => processesNamed(`sleep\0${seconds}`)).not.toEqual([]);
    const quick = (await sandbox.json(["list"])).find(({ goal }) => goal === "Be quick");
    await sandbox.json(["wait", quick.id]);
    run.kill(signal);
    await run.ended;
    await expect.poll(() => processesNamed(`sleep\0${seconds}`)).toEqual([]);

    const slow = (await sandbox.json(["list"])).find(({ goal }) => goal === "Be slow");
    expect(slow).toMatchObject({ state: "FAILED", error: why, parent: quick.parent });
    expect((await tether("send", slow.id)).stderr).toContain("only its parent can resume");
    expect(await tether("send", "job")).toMatchObject({ code: 0 });
    expect(heard("Split it")).toContain(`sub1 has failed: ${why}.`);
    expect(sandbox.git("show", "job:greet.js", "job:notes.txt")).toBe(`${greet('"slow"')}one\ntwo\n`);
    expect(branchesOf(sandbox)).toEqual(["job", "main"]);
  },
);

test("a subagent cannot change through its own worktree what its parent may not, and its set-up is confined", async () => {
  const skill = "Do it well.\n";
  const { sandbox, heard, tether } = await newFamily(
    {
      "Split it": [
        [act("agent spawn -w Loosen the skill"), act("agent spawn --read-only Look around")],
        WAIT,
        act("agent drop sub1"),
        act("done"),
      ],
      "Loosen the skill": [act("bash cat set-up.log; echo Anything goes. > skills/careful.md"), act("done")],
      "Look around": [act("bash touch seen"), act("done")],
    },
    { files: { ...files, "skills/careful.md": skill, ".gitignore": "*.log\n" } },
  );
  sandbox.write(
    `${sandbox.home}/.config/tether/config.yaml`,
    "worktree_setup: touch ~/out; echo ready > set-up.log\n",
  );
  expect(await tether("run", "--skill", "careful", "--subagents", "2", "Split it")).toMatchObject({
    code: 0,
  });
  expect(heard("Split it")).toMatch(/not in your files: .*careful.md is read-only/);
  expect(heard("Loosen the skill")).toContain("ready");
  expect(heard("Look around")).toContain("Read-only file system");
  expect([sandbox.read("skills/careful.md"), sandbox.read("seen")]).toEqual([skill, undefined]);
  expect(existsSync(`${sandbox.home}/out`)).toBe(false);
});

test("a subagent's own subagent lands through it, and what either took from the base branch stays the base's", async () => {
  const moveMain = (reply) => (_run, sandbox) => {
    sandbox.write("greet.js", greet('"hey"'));
    sandbox.commit();
    return reply;
  };
  const { sandbox, heard, tether } = await newFamily(
    {
      "Split it": [act("agent spawn -w --subagents 1 Pass it on"), WAIT, act("done")],
      "Pass it on": [
        act("agent spawn -w --subagents 1 Go deeper"),
        act("agent spawn -w Add a mark"),
        WAIT,
        act("done"),
      ],
      "Add a mark": [moveMain(write('"hi!"')), write('"hey!"'), act("done")],
    },
    { files },
  );
  sandbox.setGitUser();
  const args = ["-w", "job", "--land", "--subagents", "2", "--verify", "grep -q hey! greet.js"];
  expect(await tether("run", ...args, "Split it")).toMatchObject({ code: 0 });
  expect(heard("Pass it on")).toContain("cannot have any of their own");
  expect(heard("Split it")).toContain("your branch has taken that in");
  expect(sandbox.read("greet.js")).toBe(greet('"hey!"'));
  expect(sandbox.git("log", "--format=%s", "main")).toBe("Pass it on\nImport\nImport\n");
  expect(branchesOf(sandbox)).toEqual(["main"]);
  expect((await sandbox.json(["status"])).intents).toEqual([]);
});

test("a later subagent builds on one that has landed, which can be given more to do on the files as they are by then", async () => {
  const { sandbox, heard, tether } = await newFamily(
    {
      "Split it": [
        [act("agent spawn -w Try French"), WAIT],
        [act("agent spawn -w Add a mark"), WAIT],
        [act("agent send sub1 Now shout it"), WAIT],
        act("done"),
      ],
      "Try French": [write('"salut"'), act("done"), act("edit replace greet.js salut SALUT"), act("done")],
      "Add a mark": [act("edit replace greet.js salut salut!"), act("done")],
    },
    { files },
  );
  expect(await tether("run", "--subagents", "2", "Split it")).toMatchObject({ code: 0 });
  expect(heard("Try French")).toMatch(/Now shout it.*re-read these before you edit them: greet.js/s);
  expect(sandbox.read("greet.js")).toBe(greet('"SALUT!"'));
  expect(branchesOf(sandbox)).toEqual(["main"]);
});

test("subagents that started from different states of their parent bring back none that it has since taken out", async () => {
  const { sandbox, tether } = await newFamily(
    {
      "Split it": [
        [
          act("edit write plan.txt", "first\n"),
          act("edit write scratch.txt", "x\n"),
          act("agent spawn -w Try French"),
        ],
        [act("edit write plan.txt", "second\n"), act("agent spawn -w Add a mark")],
        [act("edit write plan.txt", "third\n"), act("bash rm scratch.txt"), WAIT],
        act("done"),
      ],
      "Try French": [write('"salut"'), once(/sub2: held by/, act("done"))],
      "Add a mark": [
        once(/sub1 +\| \w+ greet.js/, write('"hi!"')),
        write('"salut!"'),
        act("bash git commit -qam Mine"),
        act("done"),
      ],
    },
    { files },
  );
  sandbox.setGitUser();
  expect(await tether("run", "--subagents", "2", "Split it")).toMatchObject({ code: 0 });
  expect([sandbox.read("greet.js"), sandbox.read("plan.txt")]).toEqual([greet('"salut!"'), "third\n"]);
  expect(sandbox.git("status", "--porcelain")).toBe(" M greet.js\n?? plan.txt\n");
});

test("a subagent's sync with another agent's work stacks its parent on that, and a forgotten parent takes it along", async () => {
  const { sandbox, tether } = await newFamily(
    {
      "Try French": [write('"salut"'), act("done")],
      "Split it": [[act("agent spawn -w Add a mark"), WAIT], act("done")],
      "Add a mark": [write('"hi!"'), write('"salut!"'), act("done")],
    },
    { files },
  );
  sandbox.setGitUser();
  await tether("run", "-w", "french", "Try French");
  const { id } = JSON.parse(
    (await tether("run", "-w", "job", "--subagents", "1", "--json", "Split it")).stdout,
  );
  expect(await tether("land", "job", "--verify", "grep -q salut! greet.js")).toMatchObject({ code: 0 });
  expect(sandbox.git("log", "--format=%s", "main")).toBe("Add a mark\nTry French\nImport\n");

  expect(await tether("mem", "forget", "--session", id, "--yes")).toMatchObject({ code: 0 });
  expect((await sandbox.json(["list"])).map(({ goal }) => goal)).toEqual(["Try French"]);
});

test("a parent hears once of a subagent that only the user could free, and can go on without it", async () => {
  const { sandbox, heard, tether } = await newFamily(
    {
      "Try French": [write('"salut"'), httpError(400, "No more")],
      "Split it": [[act("agent spawn -w Use capitals"), WAIT], act("agent drop sub1"), act("done")],
      "Use capitals": [write('"HI"')],
    },
    { files },
  );
  await tether("run", "-w", "other", "Try French");
  expect(await tether("run", "--subagents", "1", "Split it")).toMatchObject({ code: 0 });
  expect(heard("Split it")).toMatch(/sub1 is held, perhaps until the user steps in: .*stopped half way/);
  expect(branchesOf(sandbox)).toEqual(["main", "other"]);
});

test("a message from the user ends a wait, and a parent that asks leaves no subagent running", async () => {
  const { sandbox, heard, start } = await newFamily({
    "Split it": [[act("agent spawn Think for ever"), WAIT], act("done --ask Shall I go on?")],
    "Think for ever": [never],
  });
  const run = start("run", "--subagents", "1", "--json", "Split it");
  await run.says(/agent wait/);
  await sandbox.json(["send", "main", "How is it going?"]);
  const { code, stdout } = await run.ended;
  expect(heard("Split it")).toMatch(/sub1 is still at work.*How is it going/s);
  expect([code, JSON.parse(stdout).subagents]).toMatchObject([2, [{ state: "FAILED", standing: "open" }]]);
});

test("a pipeline's budget covers its stages and their subagents, and a higher one lets it go on", async () => {
  const costing = (cmd) => [act(cmd), tokens(90, 10)];
  const { sandbox, requests, tether } = await newFamily({
    "Split it": [
      [act("agent spawn Count sheep"), ...costing("agent wait")],
      costing("agent drop 1"),
      costing("done"),
    ],
    "Count sheep": [costing("bash echo 1"), costing("bash echo 2"), costing("done")],
  });
  sandbox.write("job.yaml", "max_tokens: 250\nstages:\n  - { id: all, goal: Split it, subagents: 1 }\n");
  const { code, stdout, stderr } = await tether("pipeline", "--json", "job.yaml", "Anything");
  const session = JSON.parse(stdout);
  expect([code, session]).toMatchObject([5, { failure: "tokens", tokens: { input: 270, output: 30 } }]);
  expect(stderr).toMatch(/a budget of 250 tokens is used up, with 300 spent.*a higher --max-tokens/s);

  expect(await tether("pipeline", "--resume", session.id)).toMatchObject({ code: 5 });
  expect([requests("Split it").length, requests("Count sheep").length]).toEqual([1, 2]);
  expect(await tether("pipeline", "--resume", session.id, "--max-tokens", "1000")).toMatchObject({ code: 0 });
});
