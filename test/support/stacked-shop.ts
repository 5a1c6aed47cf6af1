// A shop in which B is stacked on A, and has changed A's line again.
import { expect } from "vitest";
import { MasterClient, noTeam } from "../../src/protocol/client.ts";
import { awaitReview } from "../../src/protocol/work-requests.ts";
import { findWorkspace } from "../../src/system/workspace.ts";
import { CART, FLOOR, openShop } from "./shop.ts";

export const TAX = "src/tax.js";

/** Both have finished. With `commits`, each has committed its work. */
export async function openStackedShop({ commits = true, childsEdit = [CART, "floor", "trunc"] } = {}) {
  const shop = await openShop();
  const finish = async (name, agent) => {
    await agent.finish();
    if (commits)
      for (const args of [
        ["add", "."],
        ["commit", "-m", name],
      ])
        shop.gitOf(name, ...args);
  };
  const a = await shop.start("A");
  await a.edit(...FLOOR);
  await a.write(TAX, "export const TAX = 0.2;\n");
  await finish("A", a);
  const sync = (name, ...args) => shop.sandbox.json(["sync", ...args], { cwd: shop.worktreeOf(name) });
  expect(await sync("B", "--with", "a")).toMatchObject([{ outcome: "synced", taken: [{ branch: "a" }] }]);
  const b = await shop.start("B");
  expect(await b.edit(...childsEdit)).toMatchObject({ ran: true });
  await finish("B", b);
  return {
    ...shop,
    sync,
    /** Each intent's state, once git has been asked about it. */
    async states() {
      const master = new MasterClient(await findWorkspace(shop.sandbox.repo), noTeam);
      shop.sandbox.onClose(() => master.close());
      await awaitReview(master);
      return (await master.request("status", { all: true })).map(({ state }) => state);
    },
    squash(branch) {
      shop.sandbox.git("merge", "--squash", branch);
      shop.sandbox.commit();
    },
  };
}
