// Finished work that cannot be built on as it is: stashed, or with conflict markers.
import { expect, test } from "vitest";
import { CART, CEIL, FLOOR, openShop } from "../support/shop.ts";

const TAX = "src/tax.js";

async function afterWork(lastCommand?: string) {
  const shop = await openShop();
  const a = await shop.start("A");
  await a.edit(...FLOOR);
  await a.write(TAX, "export const TAX = 0.2;\n");
  if (lastCommand) await a.shell(lastCommand);
  await a.finish();
  return shop;
}

test("stashed work holds until it is popped, and a child keeps it through the next stash", async () => {
  const { sandbox, start, gitOf, contentOf, intentOf } = await afterWork();
  gitOf("A", "stash");
  const b = await start("B", { syncs: true });
  const { held, later } = await b.edit(...CEIL);
  expect(held).toContain(CART);
  expect((await sandbox.tether(["status"])).stdout).toMatch(
    /\(in the stash\).*\n +Pop that work from the stash, or run `tether release /,
  );
  gitOf("A", "stash", "pop");
  await later;
  await b.finish();
  expect(contentOf("B")).toContain("floor");

  gitOf("A", "stash", "-u");
  await sandbox.tether(["sync", "b"]);
  expect([contentOf("B"), contentOf("B", TAX)].join()).toMatch(/floor.*0\.2/s);
  gitOf("A", "stash", "drop");
  await expect.poll(() => intentOf("A")).toMatchObject({ state: "abandoned" });
});

test("work that is in the stash as its session ends counts, and would not merge with markers in it", async () => {
  const { sandbox, gitOf, intentOf, worktreeOf } = await afterWork("git stash -u");
  expect(await intentOf("A")).toMatchObject({ state: "unmerged", flaw: "stashed" });
  gitOf("A", "stash", "apply");
  await expect.poll(() => intentOf("A")).toMatchObject({ state: "unmerged", flaw: null });
  sandbox.write(`${worktreeOf("A")}/${TAX}`, "<<<<<<< a\nexport const TAX = 0.2;\n=======\n>>>>>>> b\n");
  expect((await sandbox.tether(["status"])).stdout).toContain(`not behind, conflict markers in ${TAX}\n`);
});
