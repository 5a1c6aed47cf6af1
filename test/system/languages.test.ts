import { expect, test } from "vitest";
import { newSandbox, startColleague } from "../support/acting.ts";
import { POLYGLOT } from "../support/polyglot.ts";

test("a plan in prose waits for a colleague who is at its function, and not for one elsewhere in its file", async () => {
  const sandbox = newSandbox({ files: POLYGLOT });
  const colleague = await startColleague(sandbox, {
    summary: "Tidy",
    changes: ["buffer_grow()", "Player.create"],
  });
  const worktree = sandbox.addWorktree("second");
  const attempt = (summary) =>
    sandbox.tether(["wrap", "--on-conflict", "fail", "--plan", summary, "true"], { cwd: worktree });
  expect(await attempt("Speed up Player.Companion.create")).toMatchObject({ code: 75 });
  expect(await attempt("Speed up flush_all and Player.pause")).toMatchObject({ code: 0 });
  await colleague.finish();
});
