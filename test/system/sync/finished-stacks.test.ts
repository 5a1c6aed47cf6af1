import { expect, test } from "vitest";
import { CART, FREEZE } from "../../support/shop.ts";
import { openStackedShop } from "../../support/stacked-shop.ts";

test("a child's handoff is its own diff, and it is merged only once that has landed", async () => {
  const shop = await openStackedShop({ childsEdit: FREEZE });
  const c = await shop.start("C", { plan: { changes: [`${CART}#Cart.add`] }, syncs: false });
  const { told } = await c.shell("touch x");
  expect(told).toContain("+    this.items.push(Object.freeze(item));");
  expect(told).not.toContain("+    return Math.floor");

  shop.squash("a");
  expect(await shop.states()).toEqual(["merged", "unmerged", "active"]);
  await shop.sync("B");
  expect(await shop.states()).toEqual(["merged", "unmerged", "active"]);
  shop.squash("b");
  expect(await shop.states()).toEqual(["merged", "merged", "active"]);
});

test.each([
  ["rewrote", [CART, "floor", "trunc"]],
  ["took back", [CART, "Math.floor", "round"]],
])("a child that %s its parent's line lands with it in one squash", async (_how, childsEdit) => {
  const { squash, states } = await openStackedShop({ childsEdit });
  expect(await states()).toEqual(["unmerged", "unmerged"]);
  squash("b");
  expect(await states()).toEqual(["merged", "merged"]);
});

test("a parent whose branch is deleted is abandoned, though its child has its commits", async () => {
  const { sandbox, worktreeOf, states, sync } = await openStackedShop({ childsEdit: FREEZE });
  sandbox.git("worktree", "remove", worktreeOf("A"));
  sandbox.git("branch", "-D", "a");
  expect(await states()).toEqual(["abandoned", "unmerged"]);
  expect(await sync("B")).toMatchObject([{ dropped: [{ branch: "a" }] }]);
});
