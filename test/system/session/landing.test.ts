// When a session with --land lands, and what its agent is told if that fails.
import { expect, test, vi } from "vitest";
import { CART, CEIL, FLOOR, FREEZE, openShop } from "../../support/shop.ts";

/** Fails only where both `a.txt` and `b.txt` are. */
const NOT_BOTH = "! ls a.txt b.txt";

/** The queue runs in this process, so its git is given the sandbox's home. */
async function openLandingShop() {
  const shop = await openShop();
  shop.sandbox.setGitUser();
  vi.stubEnv("HOME", shop.sandbox.home);
  const start = async (name, { landsWith, ...options } = {}) => {
    const agent = await shop.start(name, { syncs: true, ...options });
    return Object.assign(agent, { landing: await agent.landWith(landsWith) });
  };
  return { ...shop, start };
}

test("work lands at the end of each turn, and its waiter builds on the base", async () => {
  const { sandbox, start } = await openLandingShop();
  const [a, b] = [await start("A"), await start("B")];
  await a.edit(...FLOOR);
  const { later } = await b.edit(...CEIL);
  expect((await a.stop()).tellUser).toBe(
    "tether: a landed on main. Nothing was tested, as there are no gates.",
  );
  expect(await later).toMatchObject({ ran: false });
  await b.edit(CART, "floor", "ceil");
  expect((await b.stop()).tellUser).toContain("b landed on main");

  a.prompt();
  a.statePlan({ changes: ["README.md"] });
  await a.edit("README.md", "things", "books");
  expect((await a.stop()).tellUser).toContain("a landed on main");
  expect([sandbox.read(CART), sandbox.read("README.md")].join()).toMatch(/ceil.*books/s);
});

test("work that may be half done does not land", async () => {
  const { sandbox, start } = await openLandingShop();
  const a = await start("A");
  await a.edit(...FLOOR);
  expect(await a.stop({ background: "commands" })).toEqual({});
  expect(await a.stop({ lastMessage: "Which way should it round?" })).toEqual({});
  a.prompt();
  expect(await a.edit(...FREEZE)).toMatchObject({ ran: true });
  a.endTurn();
  a.prompt();
  expect((await a.stop({ lastMessage: "I froze it." })).tellUser).toContain("cut short");
  expect(sandbox.read(CART)).not.toContain("floor");
});

test("a conflict goes back to its agent, which cannot finish with markers left", async () => {
  const { sandbox, start } = await openLandingShop();
  const b = await start("B");
  await b.edit(...CEIL);
  sandbox.write(CART, sandbox.read(CART).replace(FLOOR[1], FLOOR[2]));
  sandbox.git("commit", "-am", "Round down");

  const { resumeWith } = await b.stop();
  expect(resumeWith).toMatch(/could not be added to main.*src\/cart\.js.*Round down/s);
  expect(resumeWith).not.toMatch(/tether(?!-test)|queue/);
  expect((await b.stop()).resumeWith).toContain("still conflict markers");
  await b.shell(`sed -i '/^<<<<<<</,/^>>>>>>>/c return Math.trunc(sum);' ${CART}`);
  expect((await b.stop()).tellUser).toContain("b landed on main");
  expect(sandbox.read(CART)).toContain("trunc");
  expect(b.notes.join()).not.toContain("erased");
});

test("work that fails on the base goes back three times for each prompt, and then to the user", async () => {
  const { sandbox, start, intentOf } = await openLandingShop();
  const b = await start("B", { landsWith: [NOT_BOTH] });
  await b.write("b.txt", "b");
  sandbox.write("a.txt", "a");
  sandbox.commit();

  for (let count = 0; count < 3; count++) expect((await b.stop()).resumeWith).toContain("GATE FAILED");
  expect((await b.stop()).tellUser).toMatch(/b failed `! ls.*tether wrap --land/s);
  expect(await intentOf("B")).toMatchObject({ gates: "failed" });
  b.prompt();
  expect((await b.stop()).resumeWith).toContain("GATE FAILED");
  expect(sandbox.read("b.txt")).toBeUndefined();
});

test("a new prompt takes the work out of the queue", async () => {
  const { sandbox, start } = await openLandingShop();
  const a = await start("A", { landsWith: ["touch $HOME/testing; exec sleep 600"] });
  await a.edit(...FLOOR);
  const stopped = a.stop();
  await expect.poll(() => sandbox.read(`${sandbox.home}/testing`)).toBe("");
  a.prompt();
  expect(await stopped).toEqual({});
  expect(await sandbox.tether(["status"])).toMatchObject({ stdout: expect.not.stringContaining("tested") });
  expect(sandbox.read(CART)).not.toContain("floor");
});
