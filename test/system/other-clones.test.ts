// A file is judged by its own repository, wherever the agent that writes it was started.
import { expect, test } from "vitest";
import { newSandbox } from "../support/acting.ts";
import { startBareAgent } from "../support/bare-agent.ts";
import { CART, FLOOR, SHOP } from "../support/shop.ts";

/** In the sandbox's environment, which one that this process started on demand would not have. */
async function startMaster(sandbox, cwd) {
  const run = sandbox.start(["tether", "master", "run"], { cwd });
  await expect.poll(() => run.stdout).toContain("listening");
}

test("an agent in the folder above is held there, keeps its own claims there, and is handed the work", async () => {
  const sandbox = newSandbox({ files: SHOP, folder: "above/repo" });
  const cwd = `${sandbox.root}/above`;
  await startMaster(sandbox, cwd);
  const [a, b] = [await startBareAgent(sandbox, "A"), await startBareAgent(sandbox, "B", { cwd })];
  await b.shell("sed -i 's/Math.round/Math.trunc/' repo/src/money.js");
  const theOtherWay = await startBareAgent(sandbox, "C", { onConflict: "replan" });
  expect(await theOtherWay.edit("src/money.js", "trunc", "ceil")).toMatchObject({ ran: false });

  await a.edit(...FLOOR);
  const discarder = await startBareAgent(sandbox, "D", { cwd });
  expect((await discarder.shell("cd repo && git checkout -- src/cart.js")).held).toContain(CART);
  await discarder.finish();

  const erasing = await b.shell("cd repo && git diff src/cart.js | git apply -R");
  expect(erasing.told).toContain(`changes to ${sandbox.path(CART)} were erased`);
  expect(sandbox.read(CART)).toContain("Math.floor");

  const { held, later } = await b.edit(`repo/${CART}`, "floor", "ceil");
  expect(held).toContain(`${CART}#Cart.total`);
  await a.finish();
  expect(await later).toMatchObject({ ran: false, told: expect.stringContaining("Math.floor(sum)") });
  expect(await b.edit(`repo/${CART}`, "floor", "ceil")).toMatchObject({ ran: true });
});

test("a submodule and its superproject know each other's agents, and a deadlock between them is refused", async () => {
  const sandbox = newSandbox({ files: SHOP });
  sandbox.git("-c", "protocol.file.allow=always", "submodule", "add", sandbox.repo, "vendor");
  sandbox.commit();
  const cwd = sandbox.path("vendor");
  await startMaster(sandbox, cwd);
  const plan = { changes: ["vendor/src/money.js#round"] };
  const [a, b] = [await startBareAgent(sandbox, "A", { plan }), await startBareAgent(sandbox, "B", { cwd })];
  await a.edit("README.md", "sells", "lends");
  const inside = await startBareAgent(sandbox, "C", { cwd, onConflict: "replan" });
  expect(await inside.edit("src/money.js", "Math.round", "Math.ceil")).toMatchObject({ ran: false });

  await a.write("vendor/notes.txt", "by A\n");
  const { intents } = await sandbox.json(["status"]);
  expect(intents.find(({ summary }) => summary === "A").changed_files).toContain("vendor/notes.txt");

  await b.edit(...FLOOR);
  const first = await a.edit(`vendor/${CART}`, "floor", "ceil");
  expect(first.held).toContain(`${CART}#Cart.total`);
  const second = await b.edit("../README.md", "lends", "rents");
  expect(await second.later).toMatchObject({ ran: false, told: expect.stringMatching(/waiting for/) });
  await b.finish();
  await first.later;
  expect(sandbox.read("README.md")).toContain("lends");
});
