import { existsSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { TOOLS } from "../../../src/profiles/opencode/tools.ts";
import { newSandbox } from "../../support/acting.ts";
import { configure, OFFLINE } from "../../support/drivers/opencode.ts";
import { call } from "../../support/scripted-model.mjs";

const BOM = "\ufeff";
const CODE = "function a() {\n  one();\n  two();\n}\n\nfunction b() {\n  one();\n}\n";

const write = (before, content) => ({ before, use: (filePath) => call("write", { filePath, content }) });
const edit = (before, oldString, newString, replaceAll) => ({
  before,
  use: (filePath) => call("edit", { filePath, oldString, newString, replaceAll }),
});
const patch = (before, body) => ({
  before,
  use: (file) =>
    call("apply_patch", { patchText: `*** Begin Patch\n${body.replaceAll("FILE", file)}\n*** End Patch` }),
});
const update = (before, hunks) => patch(before, `*** Update File: FILE\n${hunks}`);

test("what write and edit leave is predicted byte for byte, or called unknown", async () => {
  const exact = {
    "a new file": write(undefined, "é\n"),
    "a write over CRLF": write("a\r\n", "b\n"),
    "a write over a byte order mark": write(`${BOM}a`, "b"),
    "a write with a byte order mark": write(`${BOM}a`, `${BOM}b`),
    "an empty write": write("a", ""),
    "one match": edit(CODE, "two()", "$& three()"),
    "every match": edit(CODE, "one()", "$& + $$", true),
    "a deletion": edit(CODE, "  two();\n", ""),
    "an edit that creates": edit(undefined, "", "new\n"),
    CRLF: edit(CODE.replaceAll("\n", "\r\n"), "one();\n  two", "x();\ny"),
    "an edit under a byte order mark": edit(BOM + CODE, "function a", "function c"),
    "other indentation": edit(CODE, "one();\ntwo();\n", "three();\n"),
  };
  const unknown = {
    "two matches": edit(CODE, "one()", "x"),
    "no match": edit(CODE, "absent", "x"),
    "a similar block": edit(CODE, "function a() {\n  one(1);\n  two();\n}", "x"),
    "no file": edit(undefined, "a", "b"),
    "nothing sought": edit(CODE, "", "x"),
    "not UTF-8": edit(Buffer.from([0x61, 0xe9]), "a", "b"),
  };
  await expectPredicted("plain", exact, unknown, fc.sample(arbitraryEdit(), { seed: 1, numRuns: 80 }));
}, 180_000);

test("what apply_patch leaves is predicted byte for byte, or called unknown", async () => {
  const exact = {
    "a new file": patch(undefined, "*** Add File: FILE\n+a\n+b"),
    "a deletion": patch(CODE, "*** Delete File: FILE"),
    "a hunk": update(CODE, "@@\n   one();\n-  two();\n+  three();"),
    "a hunk below a landmark": update(CODE, "@@ function b() {\n-  one();\n+  four();"),
    "a move": update(CODE, "*** Move to: FILE.moved\n@@\n-  two();\n+  three();"),
    "an addition at the end": update(CODE, "@@\n+end();"),
    "no last newline": update("a\nb", "@@\n-a\n+c"),
    "a blank line in a hunk": update(CODE, "@@\n   one();\n\n-  two();"),
    "a marker for the end": update(CODE, "@@\n-  one();\n+  five();\n*** End of File"),
    "a removal indented otherwise": update(CODE, "@@\n-two();\n+three();"),
  };
  const unknown = {
    "a file with CRLF": update("a\r\nb\r\n", "@@\n a\n-b\n+c"),
    "a byte order mark": update(`${BOM}a\nb\n`, "@@\n-b\n+c"),
    "context indented otherwise": update(CODE, "@@\n one();\n-  two();"),
    "no @@": update(CODE, "-  two();\n+  three();"),
    "one file twice": update(CODE, "@@\n-  two();\n*** Update File: FILE\n@@\n-function b() {"),
    "no match": update(CODE, "@@\n-absent"),
  };
  await expectPredicted("gpt-5", exact, unknown, fc.sample(arbitraryPatch(), { seed: 1, numRuns: 80 }));
}, 180_000);

function arbitraryEdit() {
  const line = fc.constantFrom("a\n", "  a\n", "b \n", "c\r\n", "\n", "d\n", "e f\n", "g");
  return fc
    .tuple(fc.array(line, { minLength: 3, maxLength: 8 }), fc.nat(7), fc.nat(2), fc.boolean(), fc.boolean())
    .map(([lines, from, more, reindents, replaceAll]) => {
      const sought = lines.slice(from % lines.length).slice(0, more + 1);
      return edit(lines.join(""), sought.join(reindents ? " " : ""), "x\ny", replaceAll);
    });
}

function arbitraryPatch() {
  const line = fc.tuple(fc.constantFrom(" ", " ", "-", "+"), fc.constantFrom("a", " a", "b", "c", "d", ""));
  return fc.tuple(fc.array(line, { minLength: 2, maxLength: 8 }), fc.nat(2)).map(([lines, skipped]) => {
    const before = lines.flatMap(([sign, text]) => (sign === "+" ? [] : `${text}\n`)).join("");
    const hunk = lines.slice(Math.min(skipped, lines.length - 1)).map((each) => each.join(""));
    return update(before, `@@\n${hunk.join("\n")}`);
  });
}

/** Makes every call in one run of the real program, each on its own file. latin1 shows each byte. */
async function expectPredicted(modelName, exact, unknown, seeded) {
  const sandbox = newSandbox({ git: false });
  const named = [...Object.entries({ ...exact, ...unknown }), ...seeded.map((each) => ["seeded", each])];
  const cases = named.map(([name, { before, use }], index) => {
    if (before !== undefined) sandbox.write(`${index}.txt`, before);
    const block = use(`${index}.txt`);
    const { edits } = TOOLS.effectOf({ tool: block.name, input: block.input, cwd: sandbox.repo }, []);
    const predictions = edits.map(({ file, apply }) => [file, apply(bytesOf(file))?.toString("latin1")]);
    return { name, before, block, predictions };
  });
  const model = await sandbox.model([cases.map(({ block }) => block)]);
  configure(sandbox, model, { formatter: false, lsp: false });
  const command = ["opencode", "run", "Edit", "--title=Edit", `--model=scripted/${modelName}`];
  expect(await sandbox.start(command, { env: OFFLINE }).ended).toMatchObject({ code: 0, stdout: "Done.\n" });

  let seededAndKnown = 0;
  for (const { name, before, block, predictions } of cases) {
    for (const [file, predicted] of predictions) {
      const label = `${name}: ${JSON.stringify([before, block.input])}`;
      if (name === "seeded" && predicted === "unknown") continue;
      if (name === "seeded") seededAndKnown++;
      expect.soft(predicted, label).toBe(name in unknown ? "unknown" : bytesOf(file)?.toString("latin1"));
    }
  }
  expect(seededAndKnown).toBeGreaterThan(seeded.length / 2);
}

function bytesOf(file) {
  return existsSync(file) ? readFileSync(file) : undefined;
}
