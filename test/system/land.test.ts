import fs from "node:fs";
import { expect, test } from "vitest";
import { openLandingShop } from "../support/landing.ts";
import { CART, FLOOR, FREEZE } from "../support/shop.ts";

test("finished work is committed under its plan, tested together once, landed and logged, and can be undone", async () => {
  const shop = await openLandingShop();
  const { sandbox } = shop;
  await shop.finished("B", FLOOR, ["src/tax.js", "tax\n"], [".env", "KEY=1\n"]);
  await shop.finished("A", FREEZE);
  const before = shop.tipOf("main");
  sandbox.write("README.md", "The user's own draft\n");

  const landing = await shop.land("--all", ...shop.gate(`grep -q floor ${CART} && grep -q freeze ${CART}`));
  expect(landing).toMatchObject({ code: 0, before, after: shop.tipOf("main"), gate_runs: 1 });
  expect(landing.entries).toMatchObject([
    { branch: "b", state: "landed", committed: [CART, "src/tax.js"], not_committed: [".env"], removed: [] },
    { branch: "a", state: "landed", files: [CART] },
  ]);
  expect(shop.gateRuns()).toBe(1);
  expect(sandbox.git("log", "--first-parent", "--format=%s").split("\n", 2)).toEqual([
    "Merge branch 'a'",
    "B",
  ]);
  expect(sandbox.read(CART)).toMatch(/freeze.*floor/s);
  expect(sandbox.git("status", "--porcelain")).toBe(" M README.md\n");
  expect(sandbox.git("worktree", "list").trim().split("\n")).toHaveLength(3);
  expect((await shop.intentOf("A")).state).toBe("merged");

  expect(await sandbox.json(["undo", "--yes"])).toMatchObject({ landing: landing.undo, commit: before });
  expect(shop.tipOf("main")).toBe(before);
  expect(sandbox.git("status", "--porcelain")).toBe(" M README.md\n");
  const events = (await sandbox.json(["log"])).map(({ event }) => event);
  expect(events.filter((event) => event === "land" || event === "undo")).toEqual([
    "land",
    "land",
    "undo",
    "undo",
  ]);
});

test("of two branches that are wrong together the later is turned down, with the other's plan, and the rest land", async () => {
  const shop = await openLandingShop();
  await shop.finished("Rename", ["one", "1\n"]);
  await shop.finished("Caller", ["two", "2\n"]);
  await shop.finished("Other", ["three", "3\n"]);
  const gate = shop.gate("if [ -e one -a -e two ]; then echo one breaks it; exit 1; fi");

  const landing = await shop.land("--all", ...gate);
  expect(landing).toMatchObject({ code: 3, states: { rename: "landed", caller: "failed", other: "landed" } });
  expect(landing.entries[1]).toMatchObject({
    output: expect.stringContaining("one breaks it"),
    others: ["rename: Rename (Make the change)"],
    next: expect.stringMatching(/^cd \S+\/caller && tether wrap --land --verify '.*' claude$/),
  });
  expect(["one", "two", "three"].filter((file) => fs.existsSync(shop.sandbox.path(file)))).toEqual([
    "one",
    "three",
  ]);
  expect(shop.gitOf("Caller", "show", "HEAD:two")).toBe("2\n");
  expect((await shop.land("--all")).stderr).toMatch(
    /nothing to land.*caller is left out: it has failed `echo/s,
  );
});
