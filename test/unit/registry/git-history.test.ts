import { expect, onTestFinished, test } from "vitest";
import { gitHistory } from "../../../src/registry/indexing/git-history.ts";
import { Sandbox } from "../../support/sandbox.mjs";

test("a worktree's history follows its HEAD, however git keeps that", async () => {
  const sandbox = new Sandbox();
  onTestFinished(() => sandbox.close());
  const worktree = sandbox.addWorktree("fix/ü");
  const history = gitHistory(worktree);
  const after = async (...args) => {
    sandbox.git("-C", worktree, ...args);
    return (await history()).map(({ summary }) => summary).join();
  };
  expect(await after("commit", "--allow-empty", "--message=One")).toBe("One,Import");
  expect(await after("pack-refs", "--all")).toBe("One,Import");
  expect(await after("commit", "--allow-empty", "--message=Two")).toBe("Two,One,Import");
  expect(await after("checkout", "--detach", "main")).toBe("Import");
});
