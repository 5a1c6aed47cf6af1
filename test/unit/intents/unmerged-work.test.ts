import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { allMarks, fingerprint, parsePatch } from "../../../src/intents/unmerged-work.ts";
import { newSandbox } from "../../support/acting.ts";

const TEXT = "one\ntwo\nthree\n";
const patchOf = (sandbox) => parsePatch(sandbox.git("diff-tree", "-r", "-p", "--full-index", "-U0", "HEAD"));

test.each([
  ["a new line", (sandbox) => sandbox.write("a.txt", `${TEXT}four\n`)],
  [
    "lines that look like a patch's own",
    (sandbox) => sandbox.write("a.txt", `${TEXT}++ b/x\ndiff --git a b\n@@ -1 +1 @@\n`),
  ],
  ["a move", (sandbox) => sandbox.write("a.txt", "three\none\ntwo\n")],
  ["indentation", (sandbox) => sandbox.write("a.txt", "one\n  two\nthree\n")],
  ["a blank line", (sandbox) => sandbox.write("a.txt", `${TEXT}\n`)],
  ["binary content", (sandbox) => sandbox.write("a.txt", Buffer.from([0, 1, 2]))],
  ["a deletion", (sandbox) => rmSync(sandbox.path("a.txt"))],
  ["an empty file", (sandbox) => sandbox.write("empty", "")],
  ["a mode", (sandbox) => [rmSync(sandbox.path("a.txt")), sandbox.write("a.txt", TEXT, 0o755)]],
])("a change of only %s has marks, which another change to the file does not make", (_what, change) => {
  const sandbox = newSandbox({ files: { "a.txt": TEXT } });
  change(sandbox);
  sandbox.commit();
  const marks = fingerprint(patchOf(sandbox)).flat();
  const isMadeByLastCommit = () => marks.every((mark) => allMarks(patchOf(sandbox)).has(mark));
  expect([marks.length > 0, isMadeByLastCommit()]).toEqual([true, true]);

  sandbox.git("reset", "--hard", "HEAD~");
  sandbox.write("a.txt", `zero\n${TEXT}`);
  sandbox.commit();
  expect(isMadeByLastCommit()).toBe(false);
});
