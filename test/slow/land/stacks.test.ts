import { expect, test } from "vitest";
import { openLandingShop } from "../../support/landing.ts";
import { CART, FLOOR, FREEZE } from "../../support/shop.ts";

/** B has taken in A's uncommitted work, and has changed the same line again. */
async function openStack() {
  const shop = await openLandingShop();
  const sync = (name, ...args) => shop.sandbox.json(["sync", ...args], { cwd: shop.worktreeOf(name) });
  await shop.finished("A", FLOOR, ["a", "a\n"]);
  await sync("B", "--with", "a");
  await shop.finished("B", [CART, "floor", "trunc"]);
  return { ...shop, sync };
}

test.each([[[]], [["--squash"]]])(
  "a child brings its parent, which lands first, and no snapshot commit (%j)",
  async (flags) => {
    const shop = await openStack();
    const preview = await shop.land("b", "--dry-run");
    expect(preview.entries).toMatchObject([
      { branch: "a", state: "ready" },
      { branch: "b", files: [CART] },
    ]);
    expect(shop.tipOf("a")).toBe(shop.tipOf("main"));

    expect(await shop.land("b", ...flags)).toMatchObject({ code: 0, states: { a: "landed", b: "landed" } });
    expect(shop.sandbox.git("log", "--format=%s")).toBe("B\nA\nImport\n");
    expect(shop.sandbox.read(CART)).toContain("trunc");
  },
);

test("a child waits for a parent that fails, and lands by itself once that is mended, squashed and landed", async () => {
  const shop = await openStack();
  const gate = ["--verify", "test ! -e a"];
  const landing = await shop.land("--all", ...gate);
  expect(landing).toMatchObject({
    code: 3,
    after: null,
    entries: [{ state: "failed" }, { state: "waiting", next: "tether land a" }],
  });

  shop.gitOf("A", "rm", "a");
  expect((await shop.land("a", "--squash", ...gate)).code).toBe(0);
  expect(shop.sandbox.read(CART)).toContain("trunc");
  expect(shop.sandbox.read("a")).toBeUndefined();
});

test("a child never brings in a parent that was released, or deleted", async () => {
  const shop = await openStack();
  await shop.sandbox.json(["release", (await shop.intentOf("A")).id]);
  expect(await shop.land("b")).toMatchObject({
    code: 1,
    after: null,
    left_out: [{ name: "a" }],
    states: { b: "waiting" },
  });
  shop.sandbox.git("worktree", "remove", "--force", shop.worktreeOf("A"));
  shop.sandbox.git("branch", "-D", "a");
  expect((await shop.land("b")).entries).toMatchObject([
    { description: expect.stringMatching(/stacked on a, which is gone/) },
  ]);
  expect(shop.subjects()).toEqual(["Import"]);
});

test("work that has taken each other in lands as one", async () => {
  const shop = await openStack();
  await shop.sync("A", "--with", "b");
  await shop.finished("A", [CART, "trunc", "ceil"], FREEZE);
  const landing = await shop.land("a", ...shop.gate(`grep -q ceil ${CART}`));
  expect(landing).toMatchObject({ code: 0, states: { a: "landed", b: "landed" }, gate_runs: 1 });
  expect(shop.sandbox.git("diff", "main", "a", "--")).toBe("");
});

test("a branch that goes on after it was squashed lands only what is new", async () => {
  const shop = await openLandingShop();
  shop.branch("a", { f: "one\n" });
  await shop.land("a", "--squash");
  expect((await shop.land("a")).stderr).toContain("a has nothing that main lacks");
  shop.branch("a", { f: "two\n" });
  expect((await shop.land("a")).code).toBe(0);
  expect([shop.sandbox.read("f"), shop.subjects()]).toEqual(["two\n", ["Work on a", "Work on a", "Import"]]);
});
