import { expect, test } from "vitest";
import { reaches } from "../support/acting.ts";
import { CART, CEIL, FLOOR, openShop, SHOP } from "../support/shop.ts";

const SYNCS = { syncs: true, idleReleaseMs: 0 };
const QUESTION = { lastMessage: "Should the tax be rounded the same way?" };

test("work that waits for an answer holds its waiter, who sees why, and comes in once it is finished", async () => {
  const { sandbox, start, contentOf, intentOf } = await openShop();
  const a = await start("A", SYNCS);
  await a.edit(...FLOOR);
  await a.stop(QUESTION);
  const b = await start("B", SYNCS);
  const { later } = await b.edit(...CEIL);
  await expect.poll(() => b.conflicts).toMatchObject([{ activity: "idle", paused: "question" }]);
  expect((await sandbox.tether(["status"])).stdout).toMatch(
    /active, paused .*\n(.*\n)? +waiting for its user's answer\n.*held by bare \w+ on a \(waiting for its user's answer\)/s,
  );

  a.prompt();
  a.asksUser("permission");
  await expect.poll(() => b.conflicts).toMatchObject([{ activity: "working", paused: "permission" }]);
  a.endTurn();
  await expect.poll(() => b.conflicts).toMatchObject([{ activity: "idle", paused: "interrupted" }]);
  expect(contentOf("B")).toBe(SHOP[CART]);

  a.prompt();
  await a.stop({ lastMessage: "Then it is right as it is. Want me to commit this?" });
  await later;
  expect(contentOf("B")).toContain(FLOOR[2]);
  expect(await intentOf("A")).toMatchObject({ paused: null });
});

test.each([
  ["its pause runs out", { pauseReleaseMs: 0 }, () => {}],
  ["its agent exits", {}, (agent) => agent.finish()],
])("work is not taken for finished when %s with a question unanswered", async (_how, settings, leave) => {
  const { sandbox, start, contentOf } = await openShop();
  const a = await start("A", settings);
  await a.edit(...FLOOR);
  await a.stop(QUESTION);
  await leave(a);
  await reaches(sandbox, "A", "unmerged");
  const b = await start("B", SYNCS);
  await b.edit(...CEIL);
  expect([b.remark, contentOf("B")]).toEqual([
    expect.stringMatching(/ended on a question that its user did not answer.*tether release/),
    SHOP[CART],
  ]);
  await b.finish();
  expect((await (await start("C")).edit(...CEIL)).told).toContain("stopped to ask their user a question");
});

test("an interrupted turn that began nothing leaves finished work idle", async () => {
  const { sandbox, start } = await openShop();
  const a = await start("A");
  await a.edit(...FLOOR);
  await a.stop();
  a.prompt();
  await a.read();
  a.endTurn();
  await reaches(sandbox, "A", { idle: true, paused: null });
});
