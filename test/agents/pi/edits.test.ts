import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { TOOLS } from "../../../src/profiles/pi/tools.ts";
import { newSandbox } from "../../support/acting.ts";
import { configurePi } from "../../support/drivers/pi.ts";
import { call } from "../../support/scripted-model.mjs";

const BOM = "\ufeff";
const CODE = "function a() {\n  one();\n  two();\n}\n\nfunction b() {\n  one();\n}\n";

const write = (before, content) => ({ before, tool: "write", input: { content } });
const edit = (before, ...pairs) => ({
  before,
  tool: "edit",
  input: { edits: pairs.map(([oldText, newText]) => ({ oldText, newText })) },
});
const simple = edit(CODE, ["two", "2"]);

const EXACT = [
  write(undefined, "é\n"),
  write(`${BOM}a\r\n`, "b\n"),
  edit(CODE, ["function b", "$& c"], ["  two();\n", ""]),
  edit(CODE.replaceAll("\n", "\r\n"), ["one();\n  two", "x();\ny"]),
  edit(BOM + CODE, ["function a", "function c"]),
  { ...simple, spell: (file, home) => file.replace(home, "~") },
  { ...simple, spell: (file) => pathToFileURL(file).href, name: "a b" },
  { ...simple, spell: (file) => file.replace("\u2019", "'"), name: "it\u2019s" },
  { ...simple, spell: (file) => file.replace(" ", "\u00a0"), name: "a b" },
];
const UNKNOWN = [
  edit(CODE, ["one()", "x"]),
  edit(CODE, ["two();  \n", "x"]),
  edit(CODE, ["two", "x"], ["wo()", "y"]),
  edit("a\r\nb\n", ["a", "c"]),
  edit(Buffer.from([0x61, 0xe9]), ["a", "b"]),
];

test("what write and edit leave, and where, is predicted byte for byte or called unknown", async () => {
  const sandbox = newSandbox();
  vi.stubEnv("HOME", sandbox.home);
  const text = (maxLength) =>
    fc.string({ unit: fc.constantFrom(..."abc \n", "\r\n"), minLength: 1, maxLength });
  const arbitrary = fc.tuple(text(8), fc.array(fc.tuple(text(2), text(3)), { minLength: 1, maxLength: 2 }));
  const random = fc
    .sample(arbitrary, { seed: 1, numRuns: 120 })
    .map(([before, pairs]) => edit(before, ...pairs));
  const cases = [...EXACT, ...UNKNOWN, ...random].map(({ before, tool, input, name = "", spell }, index) => {
    const file = `${sandbox.home}/${index}${name}`;
    if (before !== undefined) sandbox.write(file, before);
    const use = { tool, input: { ...input, path: spell?.(file, sandbox.home) ?? file }, cwd: sandbox.repo };
    const [predicted] = TOOLS.effectOf(use).edits;
    expect(predicted.file).toBe(file);
    return {
      use,
      file,
      before,
      after: predicted.apply(before === undefined ? undefined : Buffer.from(before)),
    };
  });
  expect(cases.slice(0, EXACT.length + UNKNOWN.length).map(({ after }) => after === "unknown")).toEqual([
    ...EXACT.map(() => false),
    ...UNKNOWN.map(() => true),
  ]);

  configurePi(sandbox, await sandbox.model([cases.map(({ use }) => call(use.tool, use.input))]));
  expect(await sandbox.start(["pi", "-p", "Go"]).ended).toMatchObject({ code: 0 });
  for (const [index, { use, file, before, after }] of cases.entries()) {
    const left = readFileSync(file);
    // pi rejects a text that is there twice but for trailing space, and then writes nothing.
    const wasRejected = index >= EXACT.length && left.equals(Buffer.from(before));
    if (after !== "unknown" && !wasRejected) expect(left, JSON.stringify([before, use])).toEqual(after);
  }
});
