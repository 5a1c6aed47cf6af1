// Subagents in worktrees of their own: colleagues of each other, and never held by their parent.
import { expect, test } from "vitest";
import { intents, planFile } from "../../support/acting.ts";
import { CART, CEIL, FLOOR, FREEZE, openShop } from "../../support/shop.ts";

const TOTAL = { changes: [`${CART}#Cart.total`] };
const ADD = { changes: [`${CART}#Cart.add`] };

async function openFamily(options = {}) {
  const shop = await openShop();
  const parent = await shop.start("Parent", { plan: TOTAL, ...options });
  return { ...shop, parent, sub: (name, plan) => parent.startSubagent(name, shop.worktreeOf(name), plan) };
}

test("of two that change one line under their parent's plan, one waits until the other ends, and both branches are listed", async () => {
  const { sandbox, parent, sub } = await openFamily({ waitsForMerge: true });
  const [one, two] = [await sub("One"), await sub("Two")];
  expect(await one.edit(...FLOOR)).toMatchObject({ ran: true, told: "" });
  expect(await two.edit(...FREEZE)).toMatchObject({ ran: true, told: "" });
  const { held, later } = await two.edit(...CEIL);
  expect(held).toContain("git cannot merge");

  await one.end();
  expect(await later).toMatchObject({ ran: false, told: expect.stringContaining("on branch one finished") });
  expect(await two.edit(...CEIL)).toMatchObject({ ran: true });
  await parent.finish();
  const listed = (await intents(sandbox)).map(({ branch, state }) => `${branch} ${state}`);
  expect(listed.sort()).toEqual(["one unmerged", "parent closed", "two unmerged"]);
});

test("their own plans hold each other, and one that ended with no word is over when its parent stops", async () => {
  const { parent, sub, intentOf } = await openFamily({ plan: null });
  await (await sub("One", TOTAL)).edit(...FLOOR);
  const { held } = await (await sub("Two", TOTAL)).edit(...FREEZE);
  expect(held).toContain("Cart.total");
  await parent.stop();
  expect(await intentOf("One")).toMatchObject({ state: "unmerged" });
});

test("one that is only given a worktree's paths is placed there, and is told of its parent's edit without waiting", async () => {
  const { parent, worktreeOf } = await openFamily();
  await parent.edit(...FLOOR);
  const answer = await parent.edit(`${worktreeOf("One")}/${CART}`, CEIL[1], CEIL[2], { author: "One" });
  expect(answer).toMatchObject({ ran: true, told: expect.stringContaining("will have to be reconciled") });
});

test("one is not held by the subagent that started it", async () => {
  const { sub } = await openFamily();
  const outer = await sub("Outer", TOTAL);
  await outer.edit(...FLOOR);
  await outer.delegate();
  expect(await (await sub("Inner", TOTAL)).edit(...CEIL)).toMatchObject({ ran: true });
});

test("one is refused a wait for a colleague who waits for its parent", async () => {
  const { parent, sub, start } = await openFamily();
  await parent.edit(...FLOOR);
  const colleague = await start("Colleague", { plan: ADD });
  await colleague.edit(...FREEZE);
  expect(await colleague.edit(...CEIL)).toHaveProperty("held");
  const answer = await (await sub("One")).edit(CART, "push(item)", "unshift(item)");
  expect(answer).toMatchObject({ ran: false, told: expect.stringContaining("waiting for you to finish") });
});

test("a parent's held plan holds its subagent, until the user allows it", async () => {
  const shop = await openShop();
  await (await shop.start("Colleague", { plan: TOTAL })).edit(...FLOOR);
  const parent = await shop.start("Parent", { plan: TOTAL });
  const { later } = await parent.write("notes.txt", "notes");
  const early = await parent.startSubagent("Early", shop.worktreeOf("Early"));
  const waiting = early.edit(...FREEZE);
  const heldOn = async () => (await intents(shop.sandbox)).filter(({ state }) => state === "held");
  await expect.poll(heldOn).toHaveLength(2);

  await shop.sandbox.tether(["allow", (await heldOn()).find(({ branch }) => branch === "parent").id]);
  await later;
  expect(await waiting).toHaveProperty("held");
  await early.end();
  const late = await parent.startSubagent("Late", shop.worktreeOf("Late"));
  expect(await late.edit(...FREEZE)).toMatchObject({ ran: true });
});

test("two commands that one command wraps in two worktrees are colleagues", async () => {
  const { sandbox, worktreeOf } = await openShop();
  const wrap = `tether wrap --on-conflict fail --plan-file ${planFile(sandbox, { summary: "Round", ...TOTAL })}`;
  const script = `mkfifo "$1"
    (cd ${worktreeOf("One")} && ${wrap} sh -c 'echo > "$0"; cat "$0"' "$1") &
    cat "$1"; cd ${worktreeOf("Two")}; ${wrap} true; status=$?; echo > "$1"; wait; exit $status`;
  const run = await sandbox.tether([
    ...wrap.split(" ").slice(1),
    "sh",
    "-c",
    script,
    "sh",
    `${sandbox.root}/fifo`,
  ]);
  expect(run).toMatchObject({ code: 75, stderr: expect.stringContaining("on one, which claims") });
});
