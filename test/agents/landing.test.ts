import { expect, test } from "vitest";
import { newSandbox, startClaude } from "../support/acting.ts";
import { bash, gate, statePlan } from "../support/scripted-model.mjs";

test("of a pair that is wrong together, the second is sent back with the other's plan, and lands mended", async () => {
  const sandbox = newSandbox({ files: { "limit.txt": "10\n", "size.txt": "5\n" } });
  sandbox.setGitUser();
  const start = async (name, replies) => {
    const model = await sandbox.model(replies);
    const flags = ["-w", name, "--land", "--verify", "test $(cat size.txt) -le $(cat limit.txt)"];
    return { model, run: startClaude(sandbox, model, { flags }) };
  };
  const finishing = gate();
  const second = await start("size", [
    [statePlan({ summary: "Raise the size", changes: ["size.txt"] }), bash("echo 9 > size.txt")],
    finishing.before(),
    bash("echo 7 > size.txt"),
  ]);
  await finishing.reached;
  const first = await start("limit", [
    [statePlan({ summary: "Lower the limit", changes: ["limit.txt"] }), bash("echo 7 > limit.txt")],
  ]);
  expect(await first.run.ended).toMatchObject({ code: 0 });
  finishing.open();

  expect(await second.run.ended).toMatchObject({ code: 0 });
  expect(second.model.requests[2].news).toMatch(/could not be added to main.*GATE FAILED.*Lower the limit/s);
  expect([sandbox.read("size.txt"), sandbox.read("limit.txt")]).toEqual(["7\n", "7\n"]);
  expect(sandbox.git("branch")).toBe("* main\n");
});
