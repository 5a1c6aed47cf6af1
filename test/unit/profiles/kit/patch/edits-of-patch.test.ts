import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { dirname, join, relative } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { editsOfPatch } from "../../../../../src/profiles/kit/patch/edits-of-patch.ts";
import { runs } from "../../../../support/fuzzing.ts";
import { PROJECT } from "../../../../support/sandbox.mjs";

const VENDOR = join(PROJECT, `node_modules/@openai/codex-${process.platform}-${process.arch}/vendor`);
const CODEX = join(VENDOR, fs.readdirSync(VENDOR)[0], "bin/codex");

const patchOf = (body) => `*** Begin Patch\n${body}\n*** End Patch\n`;
const update = (body) => patchOf(`*** Update File: f\n${body}`);

function folderWith(files) {
  const folder = fs.realpathSync(fs.mkdtempSync("/tmp/tether-patch-"));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  for (const [path, content] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(folder, path)), { recursive: true });
    fs.writeFileSync(join(folder, path), content);
  }
  return folder;
}

function contentsOf(folder) {
  const paths = fs.readdirSync(folder, { recursive: true, encoding: "utf8" });
  const files = paths.filter((path) => fs.lstatSync(join(folder, path)).isFile());
  return Object.fromEntries(files.map((path) => [path, fs.readFileSync(join(folder, path), "utf8")]));
}

/** The folder's files afterwards, or "rejected". */
function predicted(patch, folder) {
  const files = contentsOf(folder);
  const edits = editsOfPatch(patch, folder);
  for (const { file, apply } of edits ?? []) {
    const after = apply(fs.existsSync(file) ? fs.readFileSync(file) : undefined);
    if (after === "unknown") return "rejected";
    if (after) files[relative(folder, file)] = after.toString();
    else delete files[relative(folder, file)];
  }
  return edits ? files : "rejected";
}

function real(patch, folder) {
  const { status } = spawnSync(CODEX, ["--codex-run-as-apply-patch", patch], { cwd: folder, env: {} });
  return status === 0 ? contentsOf(folder) : "rejected";
}

const ABC = { f: "a\nb\nc\n" };
test.each([
  ["a new file in a new folder", {}, patchOf("*** Add File: x/y z.txt\n+one\n+\n+two")],
  ["an empty new file", {}, patchOf("*** Add File: empty")],
  ["a file added over another", ABC, patchOf("*** Add File: f\n+new")],
  ["a deletion", ABC, patchOf("*** Delete File: f")],
  ["a move", ABC, update("*** Move to: sub/g\n@@\n-b\n+B")],
  ["a move over another file", { ...ABC, g: "old\n" }, update("*** Move to: g\n@@\n a")],
  ["several files", { ...ABC, g: "g\n" }, update("-a\n*** Delete File: g\n  *** Add File: h\n+h")],
  ["one file twice", ABC, update("-a\n+x\n*** Update File: ./f\n-x\n+y")],
  ["a landmark", { f: "one\nx\ntwo\nx\n" }, update("@@ two\n-x\n+y")],
  ["the end of the file", { f: "x\ny\nx\n" }, update("@@\n-x\n+z\n*** End of File\n")],
  ["a hunk that only adds", ABC, update("@@ a\n+z")],
  ["other indentation", { f: "\tif (a)  \n\t\tb\n" }, update(" if (a)\n-  b\n+  c")],
  ["typographic punctuation", { f: "\u201ca\u201d \u2013\u00a0b\n" }, update('-"a" - b\n+c')],
  ["CRLF in the file", { f: "a\r\nb\nc" }, update(" a\n+x\n b")],
  ["CRLF in the patch", ABC, update("-b\n+x").replaceAll("\n", "\r\n")],
  ["a byte order mark", { f: "\ufeffa\nb\n" }, update("-b\n+x")],
  ["a heredoc around it", ABC, `<<'EOF'\n${update("-b\n+x")}EOF\n`],
])("%s comes out as Codex writes it", (_, files, patch) => {
  const folder = folderWith(files);
  const prediction = predicted(patch, folder);
  expect(prediction).not.toBe("rejected");
  expect(prediction).toEqual(real(patch, folder));
});

test("seeded patches come out as Codex writes them, or both reject them", () => {
  const text = fc.constantFrom("a", "a", "b", "b", "", "", " a", "b ", "\u2013", "-");
  const ending = fc.constantFrom("\n", "\n", "\r\n");
  const file = fc.tuple(fc.array(fc.tuple(text, ending), { minLength: 3, maxLength: 12 }), fc.boolean());
  const line = fc.tuple(fc.constantFrom(" ", "-", "+"), text).map((parts) => parts.join(""));
  const hunk = fc.tuple(
    fc.constantFrom("@@", "@@", "@@", "@@ a"),
    fc.array(line, { minLength: 1, maxLength: 3 }),
    fc.constantFrom([], [], [], [""], ["*** End of File"]),
  );
  const cases = fc.tuple(file, fc.array(hunk, { minLength: 1, maxLength: 2 }));
  let applied = 0;
  for (const [[lines, isCut], hunks] of fc.sample(cases, { seed: 1, numRuns: 400 })) {
    const whole = lines.flat().join("");
    const f = isCut ? whole.replace(/\r?\n$/, "") : whole;
    const patch = update(hunks.flat(2).join("\n"));
    const folder = folderWith({ f });
    const prediction = predicted(patch, folder);
    expect.soft(prediction, JSON.stringify({ f, patch })).toEqual(real(patch, folder));
    if (prediction !== "rejected") applied++;
  }
  expect(applied).toBeGreaterThan(60);
});

test("an update goes through a symlink, and a deletion removes the link alone", () => {
  const folder = folderWith({ target: "a\n" });
  fs.symlinkSync("target", join(folder, "f"));
  const filesOf = (patch) => editsOfPatch(patch, folder).map(({ file }) => relative(folder, file));
  expect(filesOf(update("-a"))).toEqual(["target"]);
  expect(filesOf(patchOf("*** Delete File: f"))).toEqual(["f"]);
});

test("a file that is missing, binary or without the hunk's lines has an unknown result", () => {
  const [{ apply }] = editsOfPatch(update("-a\n+b"), "/");
  for (const before of [undefined, Buffer.from([0x61, 0x0a, 0xff]), Buffer.from("z\n")])
    expect(apply(before)).toBe("unknown");
});

test("no text makes it throw", () => {
  const markers = ["Add File: ", "Delete File: ", "Update File: ", "Move to: ", "End of File", "End Patch"];
  const start = fc.constantFrom(...markers.map((marker) => `*** ${marker}`), "@@", "@@ ", "+", "-", " ", "");
  const rest = fc.oneof(fc.constantFrom("", "f", "..", "/", "\0"), fc.string({ unit: "binary" }));
  const body = fc.array(
    fc.tuple(start, rest).map((parts) => parts.join("")),
    { maxLength: 4 },
  );
  const folder = folderWith(ABC);
  const property = fc.property(body, fc.boolean(), fc.uint8Array(), (lines, isUpdate, bytes) => {
    const edits = editsOfPatch((isUpdate ? update : patchOf)(lines.join("\n")), folder);
    for (const { apply } of edits ?? []) for (const before of [bytes, ABC.f]) apply(Buffer.from(before));
  });
  fc.assert(property, runs(2000));
});
