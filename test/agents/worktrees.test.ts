import fs from "node:fs";
import { expect, test } from "vitest";
import { newSandbox, SIGN_IN } from "../support/acting.ts";
import { claude } from "../support/drivers/claude.ts";
import { say, statePlan } from "../support/scripted-model.mjs";

test("an agent started with -w works in its worktree, and landing leaves nothing of that", async () => {
  const sandbox = newSandbox();
  sandbox.setGitUser();
  const model = await sandbox.model([
    [statePlan(SIGN_IN), claude.shell("echo $PWD $TETHER_PORT > out.txt")],
    [say("Done.")],
  ]);
  const agent = await claude.start("headless", sandbox, model, { flags: ["-w", "login"] });
  expect(await agent.quit()).toMatchObject({ code: 0 });
  const { path, port } = await sandbox.json(["worktree", "path", "login"]);
  expect(sandbox.read("out.txt")).toBeUndefined();

  expect(await sandbox.tether(["land", "--all", "--yes"])).toMatchObject({ code: 0 });
  expect(sandbox.read("out.txt")).toBe(`${path} ${port}\n`);
  expect([fs.existsSync(path), sandbox.git("branch")]).toEqual([false, "* main\n"]);
});
