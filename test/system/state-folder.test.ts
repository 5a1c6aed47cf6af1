// A clone keeps one master, and its claims, when its state folder moves or is deleted under running agents.
import fs from "node:fs";
import { expect, test } from "vitest";
import { newSandbox, SIGN_IN, startColleague } from "../support/acting.ts";

const check = (sandbox) => sandbox.json(["check", "--plan", "Rewrite signIn()"]);

test("claims, records and saved settings outlast `git init`, and then the deletion of the state folder", async () => {
  const sandbox = newSandbox({ git: false });
  const saved = sandbox.write(".tether/team.json", '{"version":1,"developer":"ada","master":null}', 0o600);
  const teamFile = sandbox.read(saved);
  const holder = await startColleague(sandbox, SIGN_IN);
  const held = { verdict: "hold", conflicts: [{ intent: holder.intent.id }] };

  sandbox.git("init");
  expect(await check(sandbox)).toMatchObject(held);
  fs.rmSync(sandbox.path(".git/tether"), { recursive: true });
  expect(await check(sandbox)).toMatchObject(held);
  expect(sandbox.read(".git/tether/team.json")).toBe(teamFile);

  expect(await holder.finish()).toMatchObject({ code: 0, stderr: "" });
  expect(await sandbox.json(["list"])).toMatchObject([{ goal: SIGN_IN.summary, state: "COMPLETED" }]);
});
