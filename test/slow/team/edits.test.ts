// The edit guard between machines, and within one clone of a team.
import { expect, test } from "vitest";
import { reaches } from "../../support/acting.ts";
import { CART, CEIL, FLOOR, FREEZE, SHOP } from "../../support/shop.ts";
import { openTeam } from "../../support/teammates.ts";

const RAN = { ran: true, told: "" };

test("edits collide by symbol or by adjacent lines, and pass otherwise", async () => {
  const { desk, laptop } = await openTeam();
  const a = await desk.agent("A");
  await a.edit(...FLOOR);
  await a.edit("README.md", "It sells things.", "It sells many things.");

  for (const [edit, evidence] of [
    [CEIL, `has changed ${CART}#Cart.total`],
    [
      ["README.md", "things.\n\n", "things.\nAnd more.\n"],
      expect.stringMatching(/line 3 of README.md, next to/),
    ],
  ]) {
    const b = await laptop.agent("B");
    expect((await b.edit(...edit)).held).toEqual(evidence);
    await b.finish();
  }
  const c = await laptop.agent("C");
  expect(await c.edit(...FREEZE)).toMatchObject({ ran: true });
  expect(await c.edit("README.md", "Start it.", "Run it.")).toMatchObject({ ran: true });
});

test("of two colliding edits that are asked for at once, one passes", async () => {
  const { desk, laptop } = await openTeam();
  const [a, b] = await Promise.all([desk.agent("A"), laptop.agent("B")]);
  await Promise.all([a.write("a.txt", "a\n"), b.write("b.txt", "b\n")]);
  const answers = await Promise.all([a.edit(...FLOOR), b.edit(...CEIL)]);
  expect(answers.map((answer) => "held" in answer).sort()).toEqual([false, true]);
});

test("a held edit goes ahead as soon as the teammate undoes theirs", async () => {
  const { desk, laptop } = await openTeam();
  const a = await desk.agent("A");
  await a.edit(...FLOOR);
  const { later } = await (await laptop.agent("B")).edit(...CEIL);
  await a.edit(CART, FLOOR[2], FLOOR[1]);
  expect(await later).toMatchObject({ ran: true });
});

test("a teammate's finished work is handed off once, and not at all when it has been pulled", async () => {
  const { desk, laptop } = await openTeam();
  const a = await desk.agent("A");
  await a.edit(...FLOOR);
  await a.finish();
  await reaches(laptop, "A", "unmerged");

  const b = await laptop.agent("B");
  expect(await b.edit(...CEIL)).toMatchObject({ ran: false, told: expect.stringContaining('finished "A"') });
  await b.finish();

  // Its own clone is away, so nobody tells the team that it has landed.
  await desk.tether(["master", "stop"]);
  desk.publish();
  laptop.pull();
  const c = await laptop.agent("C", { plan: { changes: [`${CART}#Cart.total`] } });
  expect(await c.edit(CART, FLOOR[2], "return Math.trunc(sum);")).toEqual(RAN);
  await reaches(desk, "A", "merged");
});

test("a shell command's write that collides is reported on both machines", async () => {
  const { desk, laptop } = await openTeam();
  const [a, b] = [await desk.agent("A"), await laptop.agent("B")];
  await a.edit(...FLOOR);
  await b.shell(`sed -i 's/round(sum)/Math.ceil(sum)/' ${CART}`);
  await expect.poll(() => b.notes.join()).toContain("collision with desk's bare");
  await expect.poll(() => a.notes.join()).toContain("collision with laptop's bare");
});

test("a teammate who plans to use a symbol hears of its new signature", async () => {
  const { desk, laptop } = await openTeam();
  const user = await laptop.agent("B", { plan: { changes: ["README.md"], uses: ["src/money.js#round"] } });
  await user.edit("README.md", "Start it.", "Run it.");
  await (await desk.agent("A")).edit("src/money.js", "round(amount) {", "round(amount, digits) {");
  await expect
    .poll(async () => (await user.read()).told)
    .toContain("changed the signature of src/money.js#round");
});

test("within one clone of a team, git still decides, and a colleague's lines are still kept", async () => {
  const { desk } = await openTeam();
  const a = await desk.agent("A");
  await a.edit(...FLOOR);
  await a.edit("README.md", "Start it.", "Start it with care.");

  const elsewhere = await desk.agent("B", { cwd: desk.addWorktree("other") });
  const { held, later } = await elsewhere.edit(...CEIL);
  expect(held).toContain("git cannot merge");
  const beside = await desk.agent("C");
  expect((await beside.write("README.md", SHOP["README.md"])).held).toContain("that this edit discards");
  await beside.finish();
  await a.finish();
  expect((await later).told).toContain("+    return Math.floor(sum);");
});

test("a teammate's finished work is taken in once it is pushed, and until then the waiter is told so", async () => {
  const { upstream, desk, laptop } = await openTeam();
  for (const clone of [desk, laptop]) clone.git("remote", "set-url", "origin", upstream.repo);
  const a = await desk.agent("A");
  await a.edit(...FLOOR);
  await a.finish();
  const early = await laptop.agent("Early", { syncs: true });
  expect(await early.edit(...CEIL)).toHaveProperty("held");
  expect(early.remark).toContain("once all of it has been pushed to origin");
  await early.finish();

  desk.commit();
  desk.git("push", "origin", "desk");
  const late = await laptop.agent("Late", { syncs: true });
  expect(await late.edit(...CEIL)).toMatchObject({
    ran: false,
    told: expect.stringContaining("origin/desk"),
  });
  expect(laptop.read(CART)).toContain(FLOOR[2]);
  expect(await late.edit(CART, "floor", "trunc")).toMatchObject({ ran: true });
});

test("landings and their undo are in the team's log, with an intent or without", async () => {
  const { desk, laptop } = await openTeam();
  desk.setGitUser();
  desk.write(`${desk.addWorktree("by-hand")}/notes.txt`, "notes\n");
  const a = await desk.agent("A");
  await a.edit(...FLOOR);
  await a.finish();
  await desk.json(["land", "desk", "by-hand", "--yes"]);
  expect(await laptop.intentOf("A")).toMatchObject({ state: "merged" });
  await desk.json(["undo", "--yes"]);
  expect(await laptop.intentOf("A")).toMatchObject({ state: "unmerged" });
  const log = (await laptop.json(["log"])).filter(({ state }) => state === "none");
  expect(log.map(({ event }) => event)).toEqual(["land", "undo"]);
  expect(await laptop.json(["log", "--verify"])).toMatchObject({ ok: true });
});
