// Each input is so long that a reader of quadratic time would run into the test's timeout.
import { expect, test } from "vitest";
import { parseLenientJson } from "../../../src/core/json.ts";
import { readCall } from "../../../src/harness/loop/act.ts";
import { parseSkillFile } from "../../../src/harness/skills/skill-file.ts";
import { fingerprint, parsePatch as parseGitPatch } from "../../../src/intents/unmerged-work.ts";
import { joinCalls } from "../../../src/model/apis/chat-calls.ts";
import { readEvents } from "../../../src/model/events.ts";
import { Failure } from "../../../src/model/failure.ts";
import { JsonlTail } from "../../../src/profiles/kit/jsonl-tail.ts";
import { applyHunks } from "../../../src/profiles/kit/patch/apply-hunks.ts";
import { parsePatch } from "../../../src/profiles/kit/patch/parse-patch.ts";
import { findDiscards } from "../../../src/session/shell/discards.ts";
import { folderOf } from "../../support/scratch-folder.ts";

const numbered = (length, text) => Array.from({ length }, (_, index) => text(index)).join("");
const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
const patched = (file, body) =>
  applyHunks(
    Buffer.from(file),
    parsePatch(`*** Begin Patch\n*** Update File: a\n${body}*** End Patch`)[0].hunks,
  ).toString();

test("a commit of very many files is fingerprinted", () => {
  const patch = numbered(60_000, (name) => `diff --git a/${name} b/${name}\n@@\n+a\n`);
  expect(fingerprint(parseGitPatch(patch))).toHaveLength(60_000);
});

test("very many hunks, and a very long one, are placed", () => {
  const file = numbered(100_000, (line) => `${line}\n`);
  expect(
    patched(
      file,
      numbered(100_000, (line) => `@@\n-${line}\n`),
    ),
  ).toBe("");
  expect(patched("a\n".repeat(200_000), `${" a\n".repeat(100_000)}-b\n`)).toBe("unknown");
  expect(patched("a\n", `${"@@\n+b\n".repeat(150_000)}@@\n a\n+c\n`)).toBe(`a\n${"b\n".repeat(150_000)}c\n`);
});

test("an answer that is one document of very many lines is read", async () => {
  const choices = [{ message: { content: Array(30_000).fill({ text: "a" }) } }];
  const [document] = await readEvents([Buffer.from(JSON.stringify({ choices }, null, 1))]);
  expect(document.choices[0].message.content).toHaveLength(30_000);
});

test("a call whose every piece repeats its name is one call", () => {
  const pieces = ['{"cmd":"', ...Array(30_000).fill("abcd"), '"}'];
  const calls = joinCalls(pieces.map((piece) => ({ index: 0, function: { name: "act", arguments: piece } })));
  expect(calls.map((call) => readCall(call).cmd.length)).toEqual([120_000]);
});

test("an answer that never ends is refused", async () => {
  function* endless() {
    const chunk = Buffer.alloc(1024 * 1024, "a");
    for (;;) yield chunk;
  }
  await expect(readEvents(endless())).rejects.toThrow("over the limit of 128 MB");
});

test.each([201, 100_000])("JSON that is %i deep is refused wherever it comes in", async (depth) => {
  expect(parseLenientJson(nested(200))).toHaveProperty("value");
  expect(parseLenientJson(nested(depth))).toEqual({ problem: "the JSON is nested too deeply" });
  expect(readCall({ name: "act", arguments: `{"cmd":"a","stdin":${nested(depth)}}` })).toBeUndefined();
  const answer = Buffer.from(`data: {"error":${nested(depth)}}\n\n`);
  await expect(readEvents([answer])).rejects.toBeInstanceOf(Failure);

  const records = [];
  const path = `${folderOf({ "a.jsonl": `1\n${nested(depth)}\n2\n` })}/a.jsonl`;
  await new JsonlTail({
    path,
    offset: 0,
    onRecord: (each) => records.push(each),
    log: { warn() {} },
  }).catchUp();
  expect(records).toEqual([1, 2]);
});

test("a skill is read however long it is, and front matter that is too deep is named so", async () => {
  const text = `${"verify:\n".repeat(200_000)}Go.`;
  expect(await parseSkillFile(text, "a.md")).toEqual({ instructions: text });
  await expect(parseSkillFile(`---\na: ${nested(10_000)}\n---\nGo.`, "a.md")).rejects.toThrow(
    "nested too deeply",
  );
});

test.each([
  ["braces that are not plain", `rm {${",".repeat(60_000)}$}`, []],
  ["a pattern longer than any path", `rm ${"?".repeat(60_000)}`, []],
  ["copies to a folder longer than any path", `cp ${"a ".repeat(15_000)}${"b".repeat(30_000)}`, []],
  ["a long text evaluated again and again", `${"eval ".repeat(10)}rm ${"a ".repeat(30_000)}`, []],
  [
    "stashes after very many paths were added",
    `git add ${numbered(5000, (name) => `${name} `)};${"git stash;".repeat(3000)}`,
    [[], []],
  ],
])("a command with %s gives few paths", (_, source, paths) => {
  expect(findDiscards(source, "/repo").map((discard) => discard.paths)).toEqual(paths);
});
