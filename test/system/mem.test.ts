import { expect, test } from "vitest";
import { newSandbox } from "../support/acting.ts";

test("a pin is made, found from another worktree and removed, with no master", async () => {
  const sandbox = newSandbox();
  const cwd = sandbox.addWorktree("other");
  const pinned = await sandbox.tether(["mem", "pin", "--project", "test_cmd", "npm", "test"]);
  expect(pinned).toMatchObject({ code: 0, stdout: "Pinned test_cmd = npm test\n" });
  await sandbox.json(["mem", "pin", "colours", "test \x1b[31mred"]);
  expect(await sandbox.json(["mem", "search", "test", "command", "--limit", "1"], { cwd })).toMatchObject([
    { kind: "pin", scope: "__project__", session: null, key: "test_cmd", text: "npm test" },
  ]);
  expect(await sandbox.json(["mem", "unpin", "test_cmd"])).toEqual({ scope: "__project__", key: "test_cmd" });
  expect((await sandbox.tether(["mem", "search", "test"])).stdout).toBe(
    "[project pin] colours = test  [31mred\n",
  );
  expect(await sandbox.tether(["mem", "unpin", "test_cmd"])).toMatchObject({
    code: 1,
    stderr: 'tether: there is no project pin "test_cmd". Give one of: colours.\n',
  });
  expect((await sandbox.tether(["master", "status"])).code).toBe(69);
  expect(sandbox.git("status", "--porcelain")).toBe("");
});

test("text that starts with a dash is refused with the way to give it, and that way works", async () => {
  const sandbox = newSandbox();
  const told = async (...args) => (await sandbox.tether(args)).stderr;
  expect(await told("mem", "pin", "test_cmd", "npm", "test", "--run")).toMatch(/'--run'\n.*put -- before it/);
  expect(await told("run", "- one\n- two")).toContain("put -- before it");
  expect(await told("mem", "search", "--limt", "3", "test")).toMatch(/Did you mean --limit\?\)\nAdd --help/);
  expect(await told("status", "--run")).toMatch(/'--run'\nAdd --help/);

  await sandbox.tether(["mem", "pin", "test_cmd", "npm", "test", "--", "--run"]);
  expect(await sandbox.json(["mem", "list"])).toMatchObject([{ text: "npm test --run" }]);
});
