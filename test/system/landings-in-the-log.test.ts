import { expect, test } from "vitest";
import { MasterClient, noTeam } from "../../src/protocol/client.ts";
import { awaitReview } from "../../src/protocol/work-requests.ts";
import { findWorkspace } from "../../src/system/workspace.ts";
import { CART, CEIL, FLOOR, openShop } from "../support/shop.ts";

test("a landing is logged once and merges its work, and its undo makes that work hold others again", async () => {
  const { sandbox, start, gitOf } = await openShop();
  const a = await start("A");
  await a.edit(...FLOOR);
  await a.finish();
  gitOf("A", "commit", "-am", "Floor");
  const master = new MasterClient(await findWorkspace(sandbox.repo), noTeam);
  sandbox.onClose(() => master.close());
  const intent = async () => (await master.request("status", { all: true }))[0];
  const { id, ended } = await intent();
  const report = (event, finishedAt) =>
    master.request("landing", {
      ...{ event, landing: "one", baseBranch: "main", commit: null, message: "DB_PASSWORD=hunter22" },
      entries: [
        { id: "first", branch: "a", intents: [id], finishedAt },
        { id: "second", branch: "by-hand", intents: [] },
      ],
    });

  // The base has the work in a form that git cannot recognise.
  await Promise.all([report("land", ended.at), report("land", ended.at)]);
  expect(await intent()).toMatchObject({ state: "merged" });
  await report("undo");
  await report("land", ended.at);
  await awaitReview(master);
  expect(await intent()).toMatchObject({ state: "unmerged", unmerged: [{ branch: "a", files: [CART] }] });

  const log = await master.request("log", { limit: 100 });
  const landings = log.filter(({ detail }) => detail.landing === "one");
  expect(landings.map(({ intent, event, state }) => [intent, event, state])).toEqual([
    [id, "land", "unmerged"],
    ["second", "land", "none"],
    [id, "undo", "unmerged"],
    ["second", "undo", "none"],
  ]);
  expect(landings[1].message).toMatch(/^by-hand: DB_PASSWORD=(?!hunter22)/);
  expect(await master.request("verifyLog", {})).toMatchObject({ problems: [] });

  const b = await start("B", { waitsForMerge: true });
  const { held, later } = await b.edit(...CEIL);
  expect(held).toContain(CART);
  sandbox.git("merge", "a");
  await master.request("landing", {
    ...{ event: "land", landing: "two", baseBranch: "main", commit: null, message: "landed" },
    entries: [{ id: "third", branch: "a", intents: [id] }],
  });
  await later;
  expect(await intent()).toMatchObject({ state: "merged" });
});
