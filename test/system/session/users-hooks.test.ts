// What a session does when a hook of the user's alters a call, or changes the tree at a stop.
import { expect, test } from "vitest";
import { CART, CEIL, FLOOR, FREEZE, openShop } from "../../support/shop.ts";

const MONEY = ["src/money.js", "Math.round", "Math.trunc"];

test("an edit is claimed where and as it was written, and a collision is told", async () => {
  const { start, intentOf } = await openShop();
  const [a, b] = [await start("A"), await start("B")];
  await a.altered(FLOOR, MONEY);
  await a.altered(FLOOR, FREEZE);
  await expect
    .poll(async () => (await intentOf("A")).claims)
    .toEqual(["src/money.js#round", `${CART}#Cart.add`]);
  expect(await b.edit(...CEIL)).toMatchObject({ ran: true });
  await a.altered(["README.md", "Shop", "Store"], FLOOR);
  await expect.poll(() => a.notes.join()).toContain("collision with");
});

test("a redirected edit is its agent's work, and is put back when a colleague erases it", async () => {
  const { start, contentOf } = await openShop({ together: true });
  await (await start("A")).altered(FLOOR, MONEY);
  expect(await (await start("B")).shell("git diff | git apply -R")).toMatchObject({ ran: true });
  await expect.poll(() => contentOf("A", "src/money.js")).toContain("Math.trunc");
});

test("a read that is turned into a write is claimed, or with no plan is told to the user", async () => {
  const { start, intentOf, sandbox } = await openShop({ together: true });
  const [a, unplanned] = [await start("A"), await start("B", { plan: null })];
  await (await start("C")).write("theirs.txt", "x");
  await a.altered("ls", "echo made > made.txt; rm README.md; touch theirs.txt");
  await a.finish();
  expect(await intentOf("A")).toMatchObject({ state: "unmerged", changed_files: ["README.md", "made.txt"] });

  sandbox.git("stash", "--include-untracked");
  await unplanned.altered("ls", "node -e 0");
  await unplanned.altered("ls", "touch stray.txt");
  expect(unplanned.notes).toEqual([expect.stringContaining("wrote stray.txt with no plan")]);
});

test("the gates run again if a stop hook has changed the tree, and only then", async () => {
  const { start, intentOf, sandbox } = await openShop({ together: true });
  const agent = await start("A", { gates: ["test ! -e bad.txt"] });
  await agent.edit(...FLOOR);
  await agent.stop();
  await agent.verifyAfterHooks();
  expect([await agent.stop(), agent.gateRuns.length]).toEqual([{}, 1]);

  // This hook sends the agent back to work, and the next does not.
  sandbox.write("harmless.txt", "");
  expect(await agent.stop()).toEqual({ gates: "passed" });
  sandbox.write("bad.txt", "");
  await agent.verifyAfterHooks();
  expect(agent.notes.at(-1)).toContain("the gates ran again: the work is not verified");
  expect(await intentOf("A")).toMatchObject({ gates: "failed" });
});
