import { expect, test } from "vitest";
import { CART, openShop } from "../support/shop.ts";

const ROUND = "src/money.js#round";

test.each([
  ["says that it uses it", { changes: ["README.md"], uses: [ROUND] }, true],
  ["works in a file that imports it", { changes: [`${CART}#isEmpty`] }, true],
  ["has nothing to do with it", { changes: ["README.md"] }, false],
])("when a signature changes, an agent that %s", async (_how, plan, isTold) => {
  const { start } = await openShop();
  const [a, b] = [await start("A"), await start("B", { plan })];
  await b.shell("sh -c 'eval :'");
  await a.edit("src/money.js", "Math.round", "Math.floor");
  expect((await b.read()).told).toBe("");

  await a.edit("src/money.js", "round(amount) {", "round(amount, digits) {");
  const notice = `A colleague on branch a, working on "A", has changed the signature of ${ROUND}.`;
  expect((await b.read()).told).toEqual(isTold ? expect.stringContaining(notice) : "");
  expect((await b.read()).told).toBe("");
});

test("the notice arrives after a restart of the master, and tells of a removal too", async () => {
  const { sandbox, start } = await openShop();
  const [a, b] = [await start("A"), await start("B", { plan: { changes: [CART] } })];
  await b.shell("sh -c 'eval :'");
  await sandbox.tether(["master", "stop"]);
  await sandbox.tether(["master", "start"]);
  await a.shell("sed -i 's/function round/function roundOff/' src/money.js");
  expect((await b.read()).told).toContain(`has removed ${ROUND}`);
});

test.each([
  ["in its plan", { changes: ["README.md"], uses: [ROUND] }, ["README.md", "things", "hats"]],
  ["in what it writes", { changes: [] }, ["README.md", "Start it.", "Call round from money."]],
])("an agent that only comes to use it afterwards, %s, is told too", async (_how, plan, edit) => {
  const { start } = await openShop();
  const a = await start("A");
  await a.edit("src/money.js", "round(amount) {", "round(amount, digits) {");
  await a.finish();
  expect((await (await start("B", { plan })).edit(...edit)).told).toContain(
    `has changed the signature of ${ROUND}`,
  );
});
