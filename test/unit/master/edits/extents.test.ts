import { expect, test } from "vitest";
import { MOST_RANGES } from "../../../../src/intents/ranges.ts";
import { measureExtent } from "../../../../src/master/edits/extents.ts";
import { newSandbox } from "../../../support/acting.ts";
import { twoClones } from "../../../support/two-clones.ts";

const TEXT = "one\ntwo\nthree\nfour\nfive\n";
const crlf = (text) => text.replaceAll("\n", "\r\n");
const blobOf = (clone, name) => clone.git("rev-parse", name).trim();
const cloneWith = (files) => twoClones(newSandbox({ files })).ours;

test("ranges add up from where the branch leaves the remote's base branch, and the clone is left as it was", async () => {
  const ours = cloneWith({ "a.txt": TEXT });
  ours.save("a.txt", TEXT.replace("one", "1"));
  ours.commit();
  ours.git("branch", "--force", "main");
  const objects = ours.git("count-objects");
  const { extent } = await ours.write("a.txt", `${ours.read("a.txt")}six\n`);
  expect(ours.git("count-objects")).toBe(objects);
  ours.commit();
  expect(extent).toEqual({
    base: blobOf(ours, "origin/main:a.txt"),
    result: blobOf(ours, "HEAD:a.txt"),
    ranges: [
      [0, 1],
      [5, 5],
    ],
  });
});

test("with no remote the base is on the local base branch, and with no base branch at HEAD", async () => {
  const ours = cloneWith({ "a.txt": TEXT });
  for (const branch of ["main", "develop", "topic"]) {
    ours.save("a.txt", `${branch}\n`);
    ours.commit();
    if (branch !== "topic") ours.git("branch", "--force", branch);
  }
  const edit = await ours.propose("a.txt", TEXT);
  expect((await measureExtent(edit, "develop")).base).toBe(blobOf(ours, "develop:a.txt"));
  ours.git("remote", "remove", "origin");
  expect((await measureExtent(edit, null)).base).toBe(blobOf(ours, "main:a.txt"));
  ours.git("branch", "--delete", "main");
  expect((await measureExtent(edit, null)).base).toBe(blobOf(ours, "HEAD:a.txt"));
});

test.each([
  ["CRLF that git converts", TEXT, crlf(TEXT), "true"],
  ["CRLF that is committed, under autocrlf", crlf(TEXT), crlf(TEXT), "true"],
  ["CRLF that is committed", crlf(TEXT), crlf(TEXT), "false"],
  ["a BOM", `\uFEFF${TEXT}`, `\uFEFF${TEXT}`, "false"],
  ["no last line break", TEXT.trim(), TEXT.trim(), "false"],
])("a file with %s differs only where it was edited", async (_, committed, onDisk, autocrlf) => {
  const ours = cloneWith({ "a.txt": committed });
  ours.git("config", "core.autocrlf", autocrlf);
  const { extent } = await ours.write("a.txt", onDisk.replace("three", "3"));
  ours.commit();
  expect(extent).toMatchObject({ result: blobOf(ours, "HEAD:a.txt"), ranges: [[2, 3]] });
});

test("any file name is taken literally", async () => {
  const names = ["-p", ":(top)x", "*.txt", 'a "b"\n\tc', "папка/é ü.txt"];
  const ours = cloneWith(Object.fromEntries(names.map((name) => [name, `${TEXT}${name}`])));
  for (const name of names) {
    expect((await ours.propose(name, `0\n${TEXT}${name}`)).extent.ranges, name).toEqual([[0, 0]]);
  }
});

test("what has no lines to compare has no ranges, but the ids that are known", async () => {
  const huge = TEXT.repeat(100_000);
  const ours = cloneWith({ "a.txt": TEXT, "a.bin": "\0a\n", "huge.txt": huge });
  const id = expect.stringMatching(/^[0-9a-f]{40}$/);
  for (const [edit, base, result] of [
    [["a.bin", "\0b\n"], id, id],
    [["huge.txt", `${huge}more\n`], id, id],
    [["new.txt", TEXT], null, id],
    [["a.txt", null], id, null],
    [["a.txt", "", { after: "unknown" }], id, null],
    [["a.txt", "", { after: `${ours.worktree}/gone` }], id, null],
    [["a.txt", "", { worktree: `${ours.worktree}/gone` }], null, null],
    [["a.txt", "", { worktree: `${ours.worktree}/../home` }], null, null],
  ]) {
    expect((await ours.propose(...edit)).extent, edit[0]).toEqual({ base, result, ranges: null });
  }
  ours.git("switch", "--orphan", "empty");
  expect((await ours.propose("a.txt", TEXT)).extent).toEqual({ base: null, result: id, ranges: null });
});

test("an edit all over a file is told in a bounded number of ranges", async () => {
  const lines = Array.from({ length: 1000 }, (_, index) => `line ${index}\n`);
  const ours = cloneWith({ "a.txt": lines.join("") });
  const { extent } = await ours.propose("a.txt", lines.filter((_, index) => index % 2).join(""));
  expect([extent.ranges.length, extent.ranges[0][0], extent.ranges.at(-1)[1]]).toEqual([MOST_RANGES, 0, 999]);
});
