import { existsSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { CART, FLOOR, FREEZE, openShop } from "../../support/shop.ts";

/** A is at work, and has an uncommitted change to a file that the base branch has changed since. */
async function behindTheBase() {
  const shop = await openShop();
  const a = await shop.start("A");
  await a.edit(...FLOOR);
  shop.sandbox.write(CART, shop.sandbox.read(CART).replace(FREEZE[1], FREEZE[2]));
  shop.sandbox.commit();
  return { ...shop, a };
}

/** Starts a sync that stands in a git hook until `resume` is called. */
async function pausedSync({ sandbox }) {
  const flag = `${sandbox.root}/paused`;
  const script = `#!/bin/sh\n[ "$1" = prepared ] || exit 0\nrm "$0"; touch ${flag}\nwhile [ -e ${flag} ]; do sleep 0.05; done\n`;
  sandbox.write(".git/hooks/reference-transaction", script, 0o755);
  const run = sandbox.start(["tether", "sync", "a"]);
  await expect.poll(() => existsSync(flag)).toBe(true);
  return { run, resume: () => rmSync(flag) };
}

test("no sync is made while an agent's command runs there; afterwards the agent is told, and blamed for nothing", async () => {
  const { sandbox, a, intentOf } = await behindTheBase();
  const command = await a.shell("touch built", { pause: true });
  const blocked = await sandbox.tether(["sync", "a"]);
  expect(blocked).toMatchObject({ code: 1, stdout: expect.stringContaining("is running `touch built`") });
  await command.run();

  await sandbox.json(["sync", "a"]);
  expect((await a.shell("touch built")).told).toBe(
    `Your checkout was updated while you worked, which changed ${CART}. Re-read those files before you edit them.`,
  );
  expect((await intentOf("A")).claims).toEqual([`${CART}#Cart.total`, "built"]);
  expect(a.notes).toEqual([]);
  expect((await sandbox.json(["log"])).filter(({ event }) => event === "sync")).toMatchObject([
    { actor: "user", message: "its worktree took in 1 commit of the base branch" },
  ]);
  expect(await sandbox.json(["log", "--verify"])).toMatchObject({ ok: true });
});

test("a call waits for a sync, even if the master is replaced meanwhile", async () => {
  const shop = await behindTheBase();
  const { run, resume } = await pausedSync(shop);
  await shop.sandbox.tether(["master", "stop"]);
  await shop.sandbox.tether(["master", "start"]);
  const call = shop.a.shell(`cp ${CART} seen.js`);
  await expect.poll(() => shop.a.notes).toContain("waiting for a sync of this worktree");
  resume();
  expect(await run.ended).toMatchObject({ code: 0 });
  expect((await call).told).toContain("Your checkout was updated");
  expect(shop.contentOf("A", "seen.js")).toMatch(/freeze.*floor/s);
});

test("a killed sync is cleared away before the next call", async () => {
  const shop = await behindTheBase();
  const before = shop.contentOf("A");
  const { run, resume } = await pausedSync(shop);
  run.kill("SIGKILL");
  await run.ended;
  resume();
  expect(await shop.a.shell("git add .")).toMatchObject({ ran: true, told: "" });
  expect(shop.contentOf("A")).toBe(before);
});
