import { expect, test } from "vitest";
import { logOf, planFile } from "../support/acting.ts";
import { CART, CEIL, FLOOR, FREEZE, openShop } from "../support/shop.ts";

const SED = `sed -i 's/round(sum)/Math.trunc(sum)/' ${CART}`;
const TOTAL = `${CART}#Cart.total`;

test.each([
  [SED, [TOTAL]],
  [`${SED} && git commit -am Truncate`, [TOTAL]],
  [`${SED} && git checkout -b topic && git commit -am Truncate`, [TOTAL]],
  ["echo 'function tax() {}' > src/tax.js", ["src/tax.js", "src/tax.js#tax"]],
  ["rm README.md", ["README.md"]],
  ["mkdir build && echo out > build/out.js && touch README.md", []],
  ["echo ok > test.log; mkdir __pycache__; echo x > __pycache__/a.pyc", []],
])("what `%s` writes becomes a claim", async (command, claims) => {
  const { start, intentOf } = await openShop();
  await (await start("A")).shell(command);
  expect((await intentOf("A")).claims).toEqual(claims);
});

test.each([
  ["holds conflict markers", "  total() {", "<<<<<<< ours\n  total() {\n=======\n  sum() {\n>>>>>>> theirs"],
  ["no longer parses", "    this.items.push(item);\n  }", "    this.items.push(`item"],
])("a file that %s has had nothing removed", async (_what, old, text) => {
  const { sandbox, start } = await openShop();
  const a = await start("A");
  await a.edit(CART, old, text);
  await a.edit(CART, "round(sum)", "sum");
  await a.edit(CART, text, old);
  const uses = ["Cart.add", "Cart.total", "isEmpty", "sum"].map((symbol) => `${CART}#${symbol}`);
  const plan = planFile(sandbox, { summary: "Use the cart", changes: ["README.md"], uses });
  expect(await sandbox.json(["check", "--plan-file", plan])).toMatchObject({ verdict: "continue" });
});

test("a scratch file that is deleted again leaves no claim", async () => {
  const { start, intentOf } = await openShop();
  const a = await start("A");
  await a.write("try.js", "function probe() {}\n");
  await a.shell("rm try.js");
  expect(await intentOf("A")).toMatchObject({ claims: [], changed_files: [] });
});

test("a file that was already dirty never becomes a claim", async () => {
  const { sandbox, start, intentOf } = await openShop({ together: true });
  sandbox.write(CART, `${sandbox.read(CART)}// The user's own.\n`);
  const a = await start("A");
  for (const command of [SED, "git stash", "git stash pop"]) await a.shell(command);
  expect(await intentOf("A")).toMatchObject({ claims: [], changed_files: [] });
});

test("nor does what a merge or a checkout brings in", async () => {
  const { sandbox, start, intentOf } = await openShop();
  const a = await start("A", { plan: { changes: ["README.md"] } });
  sandbox.write("README.md", "Newer\n");
  sandbox.commit();
  await a.shell("git merge main");
  expect(await intentOf("A")).toMatchObject({ changed_files: [] });
});

test("a neighbour's edit during a command is not taken for the command's", async () => {
  const { start, intentOf } = await openShop({ together: true });
  const [a, b] = [await start("A"), await start("B")];
  const command = await a.shell("echo more >> README.md", { pause: true });
  await b.edit(...FLOOR);
  await b.finish();
  await command.run();
  expect((await intentOf("A")).claims).toEqual(["README.md"]);
});

test("while two commands run in one checkout, a write is claimed only by the plan that names it", async () => {
  const { start, intentOf } = await openShop({ together: true });
  const [a, b] = [await start("A", { plan: { changes: [CART] } }), await start("B")];
  const waiting = await b.shell("sh -c 'eval :'", { pause: true });
  await a.shell(`sed -i s/round/trunc/ src/c*.js; echo more | tee -a READ*`);
  await waiting.run();
  expect([(await intentOf("A")).changed_files, (await intentOf("B")).changed_files]).toEqual([[CART], []]);
});

test.each([
  ["another worktree", false],
  ["the same checkout", true],
])("a write that collides with work in %s is reported to both sides at once", async (_where, together) => {
  const { sandbox, start } = await openShop({ together });
  const [a, b] = [await start("A"), await start("B")];
  await a.edit(...FLOOR);
  const answer = await b.shell(`sed -i s/price/cost/ ${CART}`);
  expect(answer.told).toMatch(/working on "A", .*src\/cart\.js.*Both changes have been made/);
  expect((await a.read()).told).toContain(`ran a command whose changes to ${CART} collide with this work`);
  expect((await a.read()).told).toBe("");
  for (const { notes } of [a, b]) expect(notes).toEqual([expect.stringContaining("collision with bare")]);
  expect((await logOf(sandbox)).at(-1)).toMatchObject({ event: "collide" });
  // Holding either now would prevent nothing.
  expect(await a.edit(...FREEZE)).toMatchObject({ ran: true });
});

test("a command's write counts before the next call of the same reply is judged", async () => {
  const { start, gitOf, worktreeOf, sandbox } = await openShop();
  const [a, b] = [await start("A"), await start("B")];
  await a.shell("sh -c 'eval :'", { pause: true });
  sandbox.write(`${worktreeOf("A")}/${CART}`, gitOf("A", "show", `HEAD:${CART}`).replace(FLOOR[1], FLOOR[2]));
  await a.shell("sh -c 'eval :'", { pause: true });
  expect(await b.edit(...CEIL)).toHaveProperty("held");
});

test("a command that writes more files than are read still claims them", async () => {
  const { start, intentOf } = await openShop();
  const a = await start("A");
  await a.shell("for n in $(seq 120); do echo $n > src/made-$n.txt; done");
  expect((await intentOf("A")).changed_files).toHaveLength(120);
  expect(a.warnings).toEqual([]);
});
