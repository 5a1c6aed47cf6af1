import { expect, test } from "vitest";
import { act, newHarness } from "../../support/harness.ts";
import { httpError, tokens } from "../../support/scripted-model.mjs";
import { newFamily } from "../../support/subagents.ts";

test("a subagent that used up the budget goes on under a higher one, and its parent hears what did not land", async () => {
  const { sandbox, heard, tether } = await newFamily(
    {
      "Split it": [
        [act("agent spawn -w", "Write a report\n\nKeep it short."), act("agent wait")],
        act("done Too soon"),
        [act("agent send sub1"), act("agent wait")],
        act("done"),
      ],
      "Write a report\n\nKeep it short.": [
        [act("bash echo a > report.md; echo b > draft.txt"), tokens(1000, 1)],
        act("done"),
      ],
    },
    { files: { ".gitignore": "draft.txt\n" } },
  );
  sandbox.setGitUser();
  const first = await tether("run", "-w", "job", "--subagents", "1", "--max-tokens", "500", "Split it");
  expect(first.stderr).toMatch(/the work of sub1 has not been taken, and stays in \S+-sub1-/);

  expect(await tether("send", "job", "--max-tokens", "5000")).toMatchObject({ code: 0 });
  expect(heard("Split it")).toMatch(
    /Not yet: sub1 has failed: a budget .* if you can. Resume it with `agent send sub1/,
  );
  expect(heard("Split it")).toMatch(/now in your files: report.md. .*not in yours.*draft.txt/);
  expect(sandbox.git("log", "--format=%s|%b", "main..job").trim()).toBe("Write a report|Keep it short.");
});

test("a call that the server could not parse counts its tokens, even against a budget that is set later", async () => {
  const call = `{"cmd": "bash echo ${"word ".repeat(300)}`;
  const { sandbox, model, run } = await newHarness([
    httpError(500, `error parsing tool call: raw='${call}', err=unexpected end of JSON input`),
  ]);
  const { id, tokens: spent } = JSON.parse((await run("--json", "--max-steps", "1", "Echo")).stdout);
  expect(Math.min(spent.input, spent.output)).toBeGreaterThan(100);
  expect((await sandbox.tether(["send", id, "--max-tokens", "200"])).stderr).toContain("is used up");
  expect(model.requests).toHaveLength(1);
});

test("the result does not replace the file that the command's output goes to", async () => {
  const { sandbox } = await newHarness([]);
  sandbox.write("run.log", "Earlier lines\n");
  const { code } = await sandbox.start(["sh", "-c", "tether run --result-file run.log Go >> run.log 2>&1"])
    .ended;
  expect([code, sandbox.read("run.log")]).toEqual([
    1,
    expect.stringMatching(/^Earlier lines\n.*would be lost/),
  ]);
});
