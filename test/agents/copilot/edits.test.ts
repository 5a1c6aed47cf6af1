import fc from "fast-check";
import { expect, test } from "vitest";
import { TOOLS } from "../../../src/profiles/copilot/tools.ts";
import { newSandbox, SIGN_IN } from "../../support/acting.ts";
import { patchOf } from "../../support/drivers/codex.ts";
import { configureCopilot, copilot } from "../../support/drivers/copilot.ts";
import { query } from "../../support/harness.ts";
import { call, statePlan } from "../../support/scripted-model.mjs";

const edit = (before, old, text) => [before, (path) => copilot.edit(path, old, text)];
const patch = (before, body) => [
  before,
  (path) => call("apply_patch", { input: patchOf(body.replace("FILE", path)) }),
];
const text = (unit, minLength, maxLength) =>
  fc.string({ unit: fc.constantFrom(...unit), minLength, maxLength });

const EDITS = [
  [undefined, (path) => copilot.write(path, "é\r\nb\nc")],
  edit("\ufeffone\r\ntwo\r\n", "one", "$&\n2"),
  edit("one\ntwo", "one", "1\r\n"),
  edit("\ufeffone\ntwo\n", "one", ""),
  edit("one\ntwo\nthree\n", "one\ntwo", ""),
  edit("one\ntwo", "two", ""),
];
const RANDOM_EDITS = fc
  .sample(fc.tuple(text("abcd \n\n", 3, 9), fc.nat(7), fc.nat(3), text("x \n", 0, 2), fc.boolean()), {
    seed: 1,
    numRuns: 200,
  })
  .map(([lines, start, more, replacement, isCrlf]) =>
    edit(isCrlf ? lines.replaceAll("\n", "\r\n") : lines, lines.slice(start, start + more + 1), replacement),
  );
const PATCHES = [
  patch(undefined, "*** Add File: FILE\n+one\n+two"),
  patch("one\ntwo\n", "*** Update File: FILE\n@@\n one\n-two\n+2"),
  patch("one\ntwo\n", "*** Delete File: FILE"),
];
const ODD_PATCHES = [
  patch("one\r\ntwo\r\n", "*** Update File: FILE\n@@\n-one\n+1\n+2"),
  patch("one\ntwo", "*** Update File: FILE\n@@\n-one\n+1"),
  patch("one\ntwo\n\n", "*** Update File: FILE\n@@\n-two\n+2"),
  patch("\ufeffone\ntwo\n", "*** Update File: FILE\n@@\n-two\n+2"),
  patch("one\ntwo\n", "*** Update File: FILE\n@@\n+three"),
  patch("  one \ntwo\n", "*** Update File: FILE\n@@\n one\n-two\n+2"),
  patch("one\n", "*** Add File: FILE\n+two"),
];

test.each([
  ["scripted", EDITS, RANDOM_EDITS],
  ["gpt-5.4", PATCHES, ODD_PATCHES],
])(
  "what the tools of the model %s leave is predicted byte for byte, or called unknown",
  async (COPILOT_MODEL, exact, others) => {
    const sandbox = newSandbox();
    const cases = [...exact, ...others].map(([before, callOn], index) => {
      const file = before === undefined ? sandbox.path(`${index}`) : sandbox.write(`${index}`, before);
      const made = callOn(file);
      const [predicted] = TOOLS.effectOf(
        { tool: made.name, input: made.input, cwd: sandbox.repo },
        sandbox.home,
      ).edits;
      return {
        file,
        before,
        made,
        after: predicted.apply(before === undefined ? null : Buffer.from(before)),
      };
    });
    const known = cases.filter(({ after }) => after !== "unknown");
    expect(known.slice(0, exact.length)).toEqual(cases.slice(0, exact.length));

    const env = {
      ...configureCopilot(sandbox, await sandbox.model([known.map(({ made }) => made)])),
      COPILOT_MODEL,
    };
    expect(await sandbox.start(["copilot", "--allow-all", "-p", "Go"], { env }).ended).toMatchObject({
      code: 0,
    });
    const described = (contentOf) =>
      known.map((each) => JSON.stringify([each.before, each.made.input, contentOf(each)]));
    expect(described(({ file }) => sandbox.read(file))).toEqual(described(({ after }) => after?.toString()));
  },
);

test("a patch waits for its plan, and is recorded with its tokens", async () => {
  const sandbox = newSandbox();
  const adding = PATCHES[0][1]("out.txt");
  const model = await sandbox.model([[adding], [statePlan(SIGN_IN), adding, copilot.shell("cat absent")]]);
  const agent = await copilot.start("headless", sandbox, model, { env: { COPILOT_MODEL: "gpt-5.4" } });
  expect([(await agent.quit()).code, sandbox.read("out.txt")]).toEqual([0, "one\ntwo\n"]);
  const steps = query(sandbox, "SELECT event_type, tool_cmd, input_tokens FROM turns ORDER BY step").map(
    Object.values,
  );
  expect(steps.slice(0, 4)).toEqual([
    ["tool_error", "edit patch out.txt", 10],
    ["ok", expect.stringContaining("cat <<"), 10],
    ["ok", "edit patch out.txt", 0],
    ["tool_error", "bash cat absent", 0],
  ]);
});
