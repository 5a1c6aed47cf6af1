import fs from "node:fs";
import { expect, test } from "vitest";
import { CART, CEIL, FLOOR, FREEZE, openShop, SHOP } from "../support/shop.ts";

const SYNCS = { syncs: true };
const TOTAL = { ...SYNCS, plan: { changes: [`${CART}#Cart.total`] } };
const ON_FLOOR = [CART, FLOOR[2], "return Math.floor(sum) + 1;"];
const WITH_FLOOR = SHOP[CART].replace(FLOOR[1], FLOOR[2]);

test.each([
  ["a plan", TOTAL],
  ["an edit", SYNCS],
])(
  "the waiter of %s gets the work that it waited for, and the two branches merge",
  async (_what, options) => {
    const { sandbox, start, contentOf, gitOf, worktreeOf } = await openShop();
    const a = await start("A", options);
    await a.edit(...FLOOR);
    sandbox.write(`${worktreeOf("B")}/notes.txt`, "The user's.\n");
    const b = await start("B", options);
    const { later } = await b.edit(...CEIL);
    await a.shell("git commit -am Floor");
    await a.finish();

    const { ran, told } = await later;
    expect([ran, contentOf("B"), contentOf("B", "notes.txt")]).toEqual([false, WITH_FLOOR, "The user's.\n"]);
    expect(told).toMatch(
      /^While you waited, .* Their work is in your checkout now.*have changed, .*src\/cart\.js/s,
    );
    expect(b.notes).toEqual([expect.stringMatching(/^synced: this worktree took in a\. `tether undo \w+`/)]);
    expect(await b.edit(...ON_FLOOR)).toEqual({ ran: true, told: "" });
    gitOf("B", "commit", "-am", "Add one");
    for (const branch of ["a", "b"]) sandbox.git("merge", "--no-ff", "-m", "Merge", branch);
    expect(sandbox.read(CART)).toContain(ON_FLOOR[2]);
  },
);

test("idle, uncommitted work is taken in at once, and its author's tree is not touched", async () => {
  const { start, contentOf, gitOf } = await openShop();
  const a = await start("A", TOTAL);
  await a.edit(...FLOOR);
  await a.stop();
  const stateOfA = () => [gitOf("A", "status", "--short"), gitOf("A", "rev-parse", "HEAD")];
  const before = stateOfA();
  const b = await start("B", TOTAL);
  const first = await b.edit(...CEIL);
  expect(await (first.later ?? first)).toMatchObject({ ran: false });
  expect([contentOf("B"), stateOfA()]).toEqual([WITH_FLOOR, before]);
  expect(await b.edit(...ON_FLOOR)).toMatchObject({ ran: true });
});

test("a waiter is told that it has the work, though its author ends in the middle of the sync", async () => {
  const { sandbox, start } = await openShop();
  const a = await start("A", TOTAL);
  await a.edit(...FLOOR);
  const { later } = await (await start("B", TOTAL)).edit(...CEIL);
  const [syncing, go] = [`${sandbox.root}/syncing`, `${sandbox.root}/go`];
  sandbox.write(".git/info/attributes", `${CART} filter=pause\n`);
  sandbox.git("config", "filter.pause.smudge", `: >${syncing}; until [ -e ${go} ]; do sleep 0.02; done; cat`);
  await a.stop();
  await expect.poll(() => sandbox.read(syncing)).toBe("");
  await a.finish();
  sandbox.write(go, "");
  const { told } = await later;
  expect(told.match(/Their work is in your checkout now|may not have it/g)).toEqual([
    "Their work is in your checkout now",
  ]);
});

test("idle work in the waiter's own checkout holds nobody, but is still kept from a discard", async () => {
  const { sandbox, start } = await openShop({ together: true });
  const a = await start("A", TOTAL);
  await a.edit(...FLOOR);
  await a.stop();
  const b = await start("B", TOTAL);
  const first = await b.edit(...ON_FLOOR);
  expect((await (first.later ?? first)).told).toMatch(
    /They worked in your checkout\. Re-read[^\n]*\nThis call was not run/,
  );
  expect(await b.edit(...FREEZE)).toMatchObject({ ran: true });
  expect(await b.shell("git reset --hard")).toHaveProperty("held");
  expect(sandbox.git("log", "--oneline").trim().split("\n")).toHaveLength(1);
});

test.each(["an undo", "a reset"])("work that %s has taken back out is collided with again", async (how) => {
  const { sandbox, start, contentOf, worktreeOf } = await openShop();
  const a = await start("A", TOTAL);
  await a.edit(...FLOOR);
  await a.finish();
  const b = await start("B", TOTAL);
  const tryEdit = () => b.edit(...CEIL).then((first) => first.later ?? first);
  await tryEdit();
  if (how === "a reset") await b.shell("git reset --hard main");
  else await sandbox.tether(["undo", "--yes"], { cwd: worktreeOf("B") });
  expect(contentOf("B")).toBe(SHOP[CART]);
  expect([(await tryEdit()).ran, contentOf("B")]).toEqual([false, WITH_FLOOR]);
});

test("with no collision nothing is touched", async () => {
  const { start, contentOf } = await openShop();
  const a = await start("A", TOTAL);
  await a.edit(...FLOOR);
  await a.finish();
  expect(await (await start("B", SYNCS)).edit(...FREEZE)).toMatchObject({ ran: true });
  expect(contentOf("B")).not.toContain("floor");
});

test("a plan that needs what was removed is synced, and told what is gone", async () => {
  const { start, contentOf } = await openShop();
  const a = await start("A");
  await a.edit(CART, "function isEmpty", "function hasNothing");
  await a.finish();
  const b = await start("B", { ...SYNCS, plan: { changes: ["README.md"], uses: [`${CART}#isEmpty`] } });
  const { told } = await b.edit("README.md", "things", "hats");
  expect([told, contentOf("B")]).toEqual([
    expect.stringContaining(`what they removed: ${CART}#isEmpty`),
    expect.stringContaining("hasNothing"),
  ]);
});

test("a waiter stays held, and is told why, while it cannot be synced", async () => {
  const { sandbox, start, contentOf, intentOf } = await openShop();
  const a = await start("A", { gates: ["false"] });
  await a.edit(...FLOOR);
  await a.stop();
  await a.finish();
  const b = await start("B", SYNCS);
  const { later } = await b.edit(...CEIL);
  const { id } = await intentOf("A");
  expect([b.remark, contentOf("B")]).toEqual([
    expect.stringContaining(
      `failed its gates. To go on without it, run \`tether release ${id.slice(0, 8)}\``,
    ),
    SHOP[CART],
  ]);
  await sandbox.tether(["release", id]);
  expect(await later).toMatchObject({ ran: true });
});

test("unlanded work is never put on the base branch, and a locked index only delays a sync", async () => {
  const { sandbox, start, contentOf, worktreeOf } = await openShop();
  const a = await start("A");
  await a.edit(...FLOOR);
  await a.finish();
  const onMain = await start("On main", { ...SYNCS, cwd: sandbox.repo });
  expect(await onMain.edit(...CEIL)).toHaveProperty("held");
  expect([onMain.remark, sandbox.read(CART)]).toEqual([expect.stringContaining("base branch"), SHOP[CART]]);
  await onMain.finish();

  worktreeOf("B");
  const lock = sandbox.write(".git/worktrees/b/index.lock", "");
  const b = await start("B", SYNCS);
  const { later } = await b.edit(...CEIL);
  expect([b.remark, contentOf("B")]).toEqual([expect.stringContaining("index.lock"), SHOP[CART]]);
  fs.rmSync(lock);
  b.statePlan({ changes: [], steps: ["Ask again now"] });
  await later;
  await b.edit(...CEIL);
  expect(contentOf("B")).toBe(WITH_FLOOR);
});

test("an agent whose work conflicts already gets that to resolve, and cannot end its turn before", async () => {
  const { sandbox, start, contentOf, worktreeOf } = await openShop();
  const a = await start("A");
  await a.edit(...FLOOR);
  await a.finish();
  sandbox.write(`${worktreeOf("B")}/${CART}`, SHOP[CART].replace(CEIL[1], CEIL[2]));
  const b = await start("B", SYNCS);
  const { told } = await b.edit(...FREEZE);
  expect(told).toContain(
    `conflict with theirs in ${CART}. Resolve that now, and leave no conflict markers. Keep what both set out to do: you "B", and they "A".`,
  );
  expect(contentOf("B")).toMatch(/<{7}.*={7}.*>{7}/s);
  expect((await b.stop()).resumeWith).toContain("still conflict markers");
  expect(await b.write(CART, SHOP[CART].replace(FLOOR[1], "return Math.trunc(sum);"))).toMatchObject({
    ran: true,
  });
  expect(await b.stop()).toEqual({});
});

test("a plain command is synced before it starts, unless the setting is handoff", async () => {
  const { sandbox, start, worktreeOf } = await openShop();
  const a = await start("A");
  await a.edit(...FLOOR);
  await a.finish();
  const show = (name, ...flags) =>
    sandbox.tether(["wrap", ...flags, "--plan", `Show ${CART}`, "cat", CART], { cwd: worktreeOf(name) });
  expect(await show("B", "--on-conflict", "fail")).toMatchObject({
    code: 0,
    stdout: WITH_FLOOR,
    stderr: expect.stringContaining("synced"),
  });
  sandbox.git("-C", worktreeOf("C"), "switch", "--detach");
  expect(await show("C", "--on-conflict", "fail")).toMatchObject({
    code: 75,
    stdout: "",
    stderr: expect.stringContaining("cannot be synced"),
  });
  sandbox.write(`${worktreeOf("D")}/tether.yaml`, "unmerged: handoff\n");
  expect(await show("D")).toMatchObject({ code: 0, stdout: SHOP[CART] });
});

test("an older worktree that calls a function which the base has renamed is synced first", async () => {
  const { sandbox, start, contentOf } = await openShop();
  const b = await start("B", SYNCS);
  sandbox.write(CART, SHOP[CART].replace("isEmpty", "hasNothing"));
  sandbox.commit();
  expect(await b.edit("README.md", "things", "hats")).toEqual({ ran: true, told: "" });
  const { ran, told } = await b.write("src/pay.js", 'import { isEmpty } from "./cart.js";\nisEmpty();\n');
  expect([ran, told]).toEqual([
    false,
    expect.stringMatching(/^The branch main has moved on, and has removed src\/cart\.js#isEmpty/),
  ]);
  expect([contentOf("B"), contentOf("B", "README.md")]).toEqual([
    sandbox.read(CART),
    expect.stringContaining("hats"),
  ]);
});

test("under `unmerged: hold`, the waiter is synced once the work has landed", async () => {
  const { sandbox, start, contentOf } = await openShop();
  const a = await start("A");
  await a.edit(...FLOOR);
  await a.shell("git commit -am Floor");
  await a.finish();
  const { later } = await (await start("B", { waitsForMerge: true })).edit(...CEIL);
  expect(contentOf("B")).toBe(SHOP[CART]);
  sandbox.git("merge", "--squash", "a");
  sandbox.commit();
  expect([(await later).ran, contentOf("B")]).toEqual([false, WITH_FLOOR]);
});

test("a checkout of the base branch that is behind its remote is held, and is not moved", async () => {
  const { sandbox, start, gitOf, worktreeOf, intentOf } = await openShop();
  sandbox.write(`${worktreeOf("A")}/${CART}`, WITH_FLOOR);
  gitOf("A", "commit", "-am", "Floor");
  sandbox.git("update-ref", "refs/remotes/origin/main", "a");
  const b = await start("B", { ...SYNCS, cwd: sandbox.repo });
  const { later } = await b.edit(...CEIL);
  expect([b.remark, sandbox.read(CART)]).toEqual([expect.stringContaining("Run `tether sync`"), SHOP[CART]]);
  await sandbox.tether(["allow", (await intentOf("B")).id]);
  expect(await later).toMatchObject({ ran: true });
});
