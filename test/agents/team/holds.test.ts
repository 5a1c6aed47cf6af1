// Two clones on two replicas hold and release each other.
import { expect, test } from "vitest";
import { reaches, startClaude, startColleague, startCommand } from "../../support/acting.ts";
import { call, gate, statePlan } from "../../support/scripted-model.mjs";
import { CART, SHOP } from "../../support/shop.ts";
import { openTeam } from "../../support/teammates.ts";

const TOTAL = { summary: "Round the total down", changes: [`${CART}#Cart.total`] };
const ALSO_TOTAL = { summary: "Add tax to the total", changes: [`${CART}#Cart.total`] };

const read = (clone) => call("Read", { file_path: clone.path(CART) });
const edit = (clone, new_string) =>
  call("Edit", { file_path: clone.path(CART), old_string: "return round(sum);", new_string });

test("real Claude Code is held by a teammate's and released, both ways, and no file content leaves either", async () => {
  const { team, desk, laptop } = await openTeam();
  // Nothing is pushed here, so nothing could be taken in.
  for (const clone of [desk, laptop]) clone.write("tether.yaml", "unmerged: handoff\n");
  const secret = "ghp_0123456789abcdefghijklmnopqrstuvwxyzAB";
  const steps = [
    "Write ```js\nreturn Math.floor(sum * plannedInAFence);\n``` there",
    `Sign in with ${secret}`,
  ];

  for (const [first, second] of [
    [desk, laptop],
    [laptop, desk],
  ]) {
    const working = gate();
    const holder = startClaude(
      first,
      await first.model([
        [read(first)],
        [statePlan({ ...TOTAL, steps }), edit(first, "return Math.floor(sum * writtenFirst);")],
        working.before(),
      ]),
      { prompt: "A promptOfTheUsers" },
    );
    await reaches(second, TOTAL.summary, { state: "active", changed_files: [CART] });
    const taxed = edit(second, "return round(sum * writtenSecond);");
    const model = await second.model([[read(second)], [statePlan(ALSO_TOTAL), taxed], [taxed]]);
    const waiter = startClaude(second, model);
    const name = first === desk ? "desk" : "laptop";
    await expect
      .poll(() => waiter.stderr)
      .toMatch(new RegExp(`held by ${name}'s claude \\w+ on ${name}, .*Cart.total`));
    expect(second.read(CART)).toBe(SHOP[CART]);

    working.open();
    expect([(await holder.ended).code, (await waiter.ended).code]).toEqual([0, 0]);
    expect(model.requests[2].news).toContain(`a colleague on branch ${name} finished "${TOTAL.summary}"`);
    expect(second.read(CART)).toContain("writtenSecond");

    for (const clone of [first, second]) clone.git("checkout", ".");
    await reaches(first, TOTAL.summary, "abandoned");
    await reaches(second, ALSO_TOTAL.summary, "abandoned");
  }

  const lines = SHOP[CART]
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line.length > 12);
  const marks = [desk, laptop].flatMap((clone) => clone.keptMarks());
  expect(marks.length).toBeGreaterThan(0);
  const words = ["writtenFirst", "writtenSecond", "plannedInAFence", "promptOfTheUsers", "hunter2", secret];
  const dump = await team.dump();
  for (const seen of [desk.cable.traffic, laptop.cable.traffic, dump]) {
    expect(seen).toContain("Cart.total");
    expect(seen).toContain(TOTAL.summary);
    expect([...lines, ...marks, ...words].filter((text) => seen.includes(text))).toEqual([]);
  }
  expect(dump).not.toContain(desk.token);
  expect(await laptop.json(["log", "--verify"])).toMatchObject({ ok: true, intents: 4 });
}, 180_000);

test("`status`, `check` and `log` show a teammate's work, and say whose it is", async () => {
  const { desk, laptop } = await openTeam();
  const { intent } = await startColleague(desk, TOTAL);
  expect(await laptop.json(["status"])).toMatchObject({
    team: { repository: "example.com/shop/shop" },
    intents: [
      { id: intent.id, developer: "desk", branch: "desk", worktree: expect.stringMatching(/^desk@\w+:\//) },
    ],
  });
  expect(intent.worktree).toBe(desk.repo);
  expect((await laptop.tether(["status"])).stdout).toMatch(/DEVELOPER.*\n\w+ +active +desk +sh +desk +Round/);
  expect(await laptop.json(["check", "--plan", `Rewrite ${CART}#Cart.total`])).toMatchObject({
    verdict: "hold",
    conflicts: [{ developer: "desk" }],
  });
  expect(await laptop.json(["log"])).toMatchObject([{ event: "submit", who: "desk" }, { event: "continue" }]);
});

test("only an intent's owner or an admin allows or releases it, and only its clone stops it", async () => {
  const { team, desk, laptop } = await openTeam();
  const holder = await startColleague(desk, TOTAL);
  const waiter = startCommand(laptop, ALSO_TOTAL);
  const held = await reaches(laptop, ALSO_TOTAL.summary, "held");
  const admin = {
    env: { TETHER_TOKEN: await team.addToken("lead", { admin: true }), TETHER_DEVELOPER: "lead" },
  };

  for (const [clone, args, options] of [
    [desk, ["allow", held.id]],
    [desk, ["replan", held.id]],
    [laptop, ["release", holder.intent.id]],
    [laptop, ["stop", holder.intent.id], admin],
  ]) {
    expect(await clone.tether(args, options)).toMatchObject({
      code: 77,
      stderr: expect.stringContaining("belongs to"),
    });
  }
  expect(waiter.stdout).toBe("");

  expect(await laptop.json(["allow", held.id])).toMatchObject({ state: "active" });
  await expect.poll(() => waiter.stdout).toBe("started\n");
  expect(await laptop.json(["release", holder.intent.id], admin)).toMatchObject({ state: "abandoned" });
  const overrides = (await desk.json(["log"])).filter(({ actor }) => actor === "user");
  expect(overrides.map(({ who, event }) => `${who} ${event}`)).toEqual(["laptop allow", "lead release"]);
});

test("a killed agent frees a teammate at once, with no lease to wait out", async () => {
  const { desk, laptop } = await openTeam({ args: ["--lease", "600"] });
  const holder = await startColleague(desk, TOTAL);
  const waiter = startCommand(laptop, ALSO_TOTAL);
  await reaches(laptop, ALSO_TOTAL.summary, "held");
  holder.kill("SIGKILL");
  await expect.poll(() => waiter.stdout).toBe("started\n");
});

test("a clone joined by variables alone takes no agent that would not see the others", async () => {
  const { desk } = await openTeam();
  await desk.tether(["init", "--leave"]);
  const env = { TETHER_MASTER_URL: desk.cable.url, TETHER_TOKEN: desk.token };
  // Another terminal has no variables, and still sees it.
  const joined = await startColleague(desk, TOTAL, { env });
  expect(joined.intent.developer).toBe("desk");
  expect(await startCommand(desk, { summary: "Write the manual" }).ended).toMatchObject({
    code: 69,
    stdout: "",
    stderr: expect.stringMatching(/coordinating through http.*on this machine alone/),
  });

  await joined.finish();
  const alone = await startColleague(desk, { summary: "Write the manual" });
  expect(alone.intent.developer).toBeNull();
  expect(await startCommand(desk, TOTAL, { env }).ended).toMatchObject({ code: 69, stdout: "" });
});

test("finished work does not carry on with the team while an agent of its clone works alone", async () => {
  const { desk } = await openTeam();
  const joined = await desk.agent("A", { plan: { changes: ["one.txt"] }, idleReleaseMs: 0 });
  await joined.write("one.txt", "written");
  await joined.stop();
  await reaches(desk, "A", "unmerged");
  const alone = await desk.agent("B", { team: undefined });
  expect(await alone.write("two.txt", "written")).toMatchObject({ ran: true });

  joined.prompt();
  expect(await joined.write("three.txt", "written")).toMatchObject({
    ran: false,
    endTurn: expect.stringContaining("could not see each other"),
  });
});

test("a clone's stats count its holds on the team, and its thread rests when the work lands", async () => {
  const { desk, laptop } = await openTeam();
  await startColleague(desk, TOTAL);
  const taxed = edit(laptop, "return round(sum * 1.2);");
  const run = startClaude(laptop, await laptop.model([[read(laptop)], [statePlan(ALSO_TOTAL), taxed]]));
  await laptop.json(["allow", (await reaches(laptop, ALSO_TOTAL.summary, "held")).id]);
  await run.ended;
  expect((await laptop.json(["stats"])).coordination).toMatchObject({
    holds: 1,
    still_held: 0,
    overridden: 1,
  });
  expect((await desk.json(["stats"])).coordination).toMatchObject({ holds: 0 });

  const threads = () => laptop.json(["thread", "list", "--all"]);
  expect(await threads()).toMatchObject([{ state: "active" }]);
  laptop.publish();
  await reaches(laptop, ALSO_TOTAL.summary, "merged");
  expect(await threads()).toMatchObject([{ state: "dormant" }]);
});
