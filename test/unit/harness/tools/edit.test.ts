import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { resolve } from "node:path";
import fc from "fast-check";
import { countTokens } from "gpt-tokenizer";
import { expect, onTestFinished, test, vi } from "vitest";
import { splitWords } from "../../../../src/harness/loop/words.ts";
import { editTool } from "../../../../src/harness/tools/edit.ts";
import { UsageError } from "../../../../src/harness/tools/tool.ts";
import { realDestination } from "../../../../src/system/paths.ts";
import { SandboxPolicy } from "../../../../src/system/sandbox/policy.ts";
import { openSandbox } from "../../../../src/system/sandbox/sandbox.ts";
import { findWorkspace } from "../../../../src/system/workspace.ts";
import { newSandbox } from "../../../support/acting.ts";
import { runs } from "../../../support/fuzzing.ts";
import { folderOf } from "../../../support/scratch-folder.ts";

const { signal } = new AbortController();
const block = (old, replacement) => `<<<<<<< SEARCH\n${old}=======\n${replacement}>>>>>>> REPLACE\n`;

function editorOf(files) {
  const folder = folderOf(files);
  const path = (name) => resolve(folder, name);
  const tool = editTool({ sandbox: { resolve: (name) => realDestination(path(name)) } });
  const prepare = (rest, stdin) => tool.prepare({ rest, stdin, words: () => splitWords(rest) });
  const run = async (rest, stdin) => (await prepare(rest, stdin).run(signal)).output;
  return { tool, path, prepare, run, read: (name) => fs.readFileSync(path(name), "utf8") };
}

test("its line in the framing is short", () => {
  expect(countTokens(editorOf({}).tool.usage)).toBeLessThanOrEqual(45);
});

test.each([
  ["write f", "new", "new", "Overwrote f (1 line)."],
  ["write f two words", "", "two words\n", "Overwrote f (1 line)."],
  [`write f '  say("hi")'`, undefined, '  say("hi")\n', "Overwrote f (1 line)."],
  [`write f 'it'"'"'s'`, undefined, "it's\n", "Overwrote f (1 line)."],
  ["append f", "d\ne", "a\n  b\nc\nd\ne\n", "Added 2 lines to f after line 3."],
  ["insert f 0", "top", "top\na\n  b\nc", "Added 1 line to f at the top."],
  ["insert f 2 mid", undefined, "a\n  b\nmid\nc", "Added 1 line to f after line 2."],
  ["replace f b '$& $1'", "", "a\n  $& $1\nc", "Replaced the text at line 2 of f."],
  ["replace f '  b' ''", undefined, "a\n\nc", "Replaced the text at line 2 of f."],
  ["replace f b", "x\ny\n", "a\n  x\ny\nc", "Replaced the text at line 2 of f."],
  ["replace f", "a\n  b\n=======\nx\n", "x\nc", "Replaced the text at line 1 of f."],
  ["replace f", block("  b\n", ""), "a\nc", "Replaced the text at line 2 of f."],
  [
    "replace f",
    `\`\`\`\n${block("a\n", "x\n")}\n${block("c\n", "z\n")}\`\`\``,
    "x\n  b\nz",
    "Replaced the text at lines 1, 3 of f.",
  ],
])("edit %s with %j", async (rest, stdin, after, output) => {
  const { run, read } = editorOf({ f: "a\n  b\nc" });
  expect(await run(rest, stdin)).toBe(output);
  expect(read("f")).toBe(after);
});

test.each([
  [""],
  ["remove f"],
  ["write"],
  ["write f"],
  ["write f", ""],
  ["write f ''"],
  ["write d/", "x"],
  ["write my file", "x"],
  ['write f print("hi")'],
  ["write f <<EOF\nx\nEOF"],
  ["write f < other"],
  ['write f "print("hi")"'],
  ['replace f a "print("hi")"'],
  ["insert f", "x"],
  ["insert f -1", "x"],
  ["view f 9-2"],
  ["view f g"],
  ["replace f"],
  ["replace f a"],
  ["replace f a", ""],
  ["replace f a b c"],
  ["replace f '' b"],
  ["replace f", "a"],
  ["replace f", "a\n=======\nb\n=======\nc"],
  ["replace f", "<<<<<<< SEARCH\na\n=======\ncut sho"],
])("edit %j with %j is a usage error", (rest, stdin) => {
  expect(() => editorOf({ f: "a\n" }).prepare(rest, stdin)).toThrow(UsageError);
});

test.each([
  ["replace f total x", undefined, /occurs 2 times, at lines 2, 3/],
  [
    "replace f",
    "let total = 0;\nreturn total;\n=======\nx",
    /not found.*\n2\t {2}let total = 0;\n3\t {2}return total;$/,
  ],
  [
    "replace f",
    block("sum\n", "add\n") + block("absent\n", "x\n"),
    /Nothing changed\. SEARCH block 2 was not found/,
  ],
  ["replace f sum sum", undefined, /same as the OLD/],
  ["replace g a b", undefined, /g does not exist/],
  ["insert f 9", "x", /f has only 4 lines/],
  ["append image", "x", /binary/],
  ["write f/g", "x", /part of its path is a file/],
  ["write .", "x", /it is a folder/],
  ["write g", "key = [REDACTED]", /View the source again/],
  ["replace f 0 [REDACTED:key]", undefined, /View the source again/],
])("edit %s with %j fails before it is announced", (rest, stdin, message) => {
  const { prepare } = editorOf({
    f: "function sum() {\n  let total = 0;\n  return total;\n}\n",
    image: "\0",
  });
  expect(() => prepare(rest, stdin)).toThrow(message);
});

test("a file that is about placeholders can still be edited", async () => {
  expect(await editorOf({ f: "[REDACTED]\n" }).run("append f", "[REDACTED:key]")).toMatch(/^Added/);
});

test("a new file gets its folders, and an old one keeps its mode, its links, its BOM and its CRLF", async () => {
  const { run, read, path } = editorOf({ f: "\uFEFFa\r\n" });
  expect(await run("write 'a b/c/d'", "x\n")).toBe("Created a b/c/d (1 line).");
  expect(read("a b/c/d")).toBe("x\n");

  fs.chmodSync(path("f"), 0o751);
  fs.symlinkSync("f", path("link"));
  await run("write link", "b\nc\n");
  await run("insert link 0", "é");
  expect(read("f")).toBe("\uFEFFé\r\nb\r\nc\r\n");
  expect(fs.statSync(path("f")).mode & 0o777).toBe(0o751);
});

test("a write that fails half way loses nothing and leaves nothing", async () => {
  const { run, read, path } = editorOf({ f: "old" });
  const write = fs.writeFileSync;
  const full = vi.spyOn(fs, "writeFileSync").mockImplementation((file) => {
    write(file, "ne");
    throw Object.assign(new Error("ENOSPC"), { code: "ENOSPC" });
  });
  onTestFinished(() => full.mockRestore());
  await expect(run("write f", "new")).rejects.toThrow("the disk is full");
  expect([read("f"), fs.readdirSync(path("."))]).toEqual(["old", ["f"]]);
});

test("after a hold, an edit applies to the file as it then is, and never to another", async () => {
  const { prepare, read, path } = editorOf({ f: "a\n", other: "a\n" });
  const [first, second, third] = [
    prepare("replace f a b"),
    prepare("replace f a c"),
    prepare("write f", "x"),
  ];
  fs.appendFileSync(path("f"), "theirs\n");
  await first.run(signal);
  await expect(second.run(signal)).rejects.toThrow(/not found|occurs/);
  expect(read("f")).toBe("b\ntheirs\n");

  fs.rmSync(path("f"));
  fs.symlinkSync("other", path("f"));
  await expect(third.run(signal)).rejects.toThrow(/now leads to another file/);
  expect(read("other")).toBe("a\n");
});

test("only write looks to the guard like an overwrite", () => {
  const { prepare } = editorOf({ f: "a\n" });
  const fromNothing = (rest) => String(prepare(rest).effect.edits[0].apply(undefined));
  expect(["write f x", "append f x", "insert f 0 x", "replace f a x"].map(fromNothing)).toEqual([
    "x\n",
    "unknown",
    "unknown",
    "unknown",
  ]);
});

test("a replacement changes only its own bytes, and writes what it announced", async () => {
  const { prepare, path } = editorOf({});
  const foreign = fc
    .array(fc.constantFrom("a", " ", "\xe9", "\xff", "\xc3\xa9", "\n"), { maxLength: 12 })
    .map((all) => all.join(""));
  const text = fc
    .array(fc.constantFrom("b", "$&", "é", "😀", " ", "\n", "\\"), { maxLength: 8 })
    .map((all) => all.join(""));
  const bytes = (utf8) => Buffer.from(utf8).toString("latin1");
  await fc.assert(
    fc.asyncProperty(
      foreign,
      text,
      text,
      foreign,
      fc.constantFrom("\n", "\r\n"),
      fc.constantFrom("", "\xef\xbb\xbf"),
      async (head, old, replacement, tail, lineEnd, bom) => {
        const fileWith = (middle) =>
          Buffer.from(`${bom}${head}${bytes(middle)}${tail}\n`.replaceAll("\n", lineEnd), "latin1");
        const before = fileWith(`(${old})`);
        fs.writeFileSync(path("f"), before);
        const call = prepare(`replace f '(${old})' '${replacement}'`);
        await call.run(signal);
        expect(fs.readFileSync(path("f"))).toEqual(fileWith(replacement));
        expect(call.effect.edits[0].apply(before)).toEqual(fileWith(replacement));
      },
    ),
    runs(200),
  );
});

test("inserted lines land after their line, whatever the file's last line end", () => {
  const { prepare, path } = editorOf({});
  const lines = fc.array(fc.constantFrom("a", " é", "b\u2028c"), { minLength: 1, maxLength: 5 });
  fc.assert(
    fc.property(lines, lines, fc.nat(), fc.constantFrom("", "\n"), (old, added, place, ending) => {
      const before = Buffer.from(old.join("\n") + ending);
      fs.writeFileSync(path("f"), before);
      const line = place % (old.length + 1);
      const after = prepare(`insert f ${line}`, added.join("\n")).effect.edits[0].apply(before);
      expect(String(after).replace(/\n$/, "").split("\n")).toEqual(old.toSpliced(line, 0, ...added));
    }),
    runs(100),
  );
});

test("view numbers lines and lists folders", async () => {
  const { run, prepare } = editorOf({ f: "\uFEFFa\r\nb\r\nc", empty: "", "d/e": "" });
  expect(prepare("view f").effect).toEqual({ kind: "none" });
  expect(await run("view f")).toBe("1\ta\n2\tb\n3\tc");
  for (const range of ["2", "2-", "2-99", "2 3", "2:3"])
    expect(await run(`view f ${range}`)).toBe("2\tb\n3\tc");
  expect(await run("view f 2-2")).toBe("2\tb");
  expect(await run("view empty")).toBe("empty is empty.");
  expect(await run("view .")).toBe("d/\nempty\nf");
});

test("following view's last line shows every line of a long file once", async () => {
  const lines = Array.from({ length: 3000 }, (_, index) =>
    index === 700 ? "x".repeat(50_000) : `line ${index}`,
  );
  const { run } = editorOf({ "my file": lines.join("\n") });
  const numbers = [];
  for (let next = "view 'my file'"; next; ) {
    const output = await run(next);
    expect(output.length).toBeLessThanOrEqual(12_000);
    numbers.push(...output.match(/^\d+(?=\t)/gm).map(Number));
    next = /edit (view .*)\]$/.exec(output)?.[1];
  }
  expect(numbers).toEqual(lines.map((_, index) => index + 1));
});

test.each([
  ["view image", /binary/],
  ["view pipe", /not a regular file/],
  ["write pipe x", /not a regular file/],
  ["view /dev/zero", /not a regular file/],
  ["view absent", /does not exist/],
  ["view f 5", /has only 1 line\./],
])("edit %s is refused", async (rest, message) => {
  const { run, path } = editorOf({ image: "PNG\0", f: "a" });
  execFileSync("mkfifo", [path("pipe")]);
  await expect(run(rest)).rejects.toThrow(message);
});

test("it obeys the sandbox's policy, symlinks included", async () => {
  const scratch = newSandbox({ files: { f: "a\n", ".env": "KEY=1\n" } });
  fs.symlinkSync(".env", scratch.path("secret"));
  fs.symlinkSync(".git/config", scratch.path("config"));
  const under = async (policy) => {
    const workspace = await findWorkspace(scratch.repo);
    const sandbox = await openSandbox({ policy, workspace, cwd: scratch.repo, env: scratch.env });
    scratch.onClose(() => sandbox.close());
    const tool = editTool({ sandbox });
    return async (rest) => (await tool.prepare({ rest, words: () => splitWords(rest) }).run(signal)).output;
  };

  const writer = await under(SandboxPolicy.workspaceWrite());
  await writer("append f b");
  await expect(writer("view secret")).rejects.toThrow(/hidden/);
  await expect(writer("replace secret absent x")).rejects.toThrow(/hidden/);
  await expect(writer("append config x")).rejects.toThrow(/read-only/);

  const reader = await under(SandboxPolicy.readOnly());
  await expect(reader("write f x")).rejects.toThrow(/read-only/);
  expect(await reader("view f")).toBe("1\ta\n2\tb");
});
