import { describe, expect, test } from "vitest";
import { hasTakenIn } from "../../../src/master/edits/taken-in.ts";
import { newSandbox } from "../../support/acting.ts";
import { judgeAcrossClones, twoClones } from "../../support/two-clones.ts";

const TEXT = Array.from({ length: 30 }, (_, index) => `line ${index + 1}\n`).join("");
const CODE = `import a from "a";

function first() {
  one();
  two();
  three();
}

function second() {
  four();
}
`;
const changed = (text, ...lines) =>
  lines.reduce((each, line) => each.replace(`line ${line}\n`, `changed ${line}\n`), text);

function scene(files = {}) {
  const remote = newSandbox({ files: { "a.txt": TEXT, "a.js": CODE, ...files } });
  const { ours, theirs, compare } = twoClones(remote);
  return {
    remote,
    ours,
    theirs,
    compare,
    evidenceFor: async (...edit) => (await compare(await ours.propose(...edit)))[0]?.evidence,
    isTakenIn: (contested = () => true) =>
      hasTakenIn({ footprints: theirs.footprints, unmerged: [] }, ours.worktree, contested),
    /** Someone else's commit reaches the remote, and these clones. */
    advance(path, content, ...clones) {
      remote.write(path, content);
      remote.commit();
      for (const clone of clones) clone.git("pull", "--ff-only", "origin", "main");
    },
  };
}

test("random pairs of edits are held if git would not merge them, and otherwise hardly ever", async () => {
  const pairs = [];
  for await (const pair of judgeAcrossClones(newSandbox({ files: { "a.txt": TEXT } }), ["a.txt"], 25)) {
    pairs.push(pair);
  }
  const clean = pairs.filter(({ conflicts, bases }) => !conflicts && bases !== "theirs not fetched");
  expect(pairs.filter(({ conflicts, held }) => conflicts && !held)).toEqual([]);
  expect(clean.filter(({ held }) => held).length).toBeLessThan(3);
  expect(Math.min(clean.length, pairs.filter(({ conflicts }) => conflicts).length)).toBeGreaterThan(3);
});

test("an edit is held on or next to their lines, written or only asked for, and passes one line further", async () => {
  const { ours, theirs, compare, evidenceFor } = scene();
  const asked = await theirs.propose("a.txt", changed(TEXT, 10, 11));
  expect(await compare(await ours.propose("a.txt", changed(TEXT, 9)), { edits: [asked] })).toEqual([
    {
      merge: "unknown",
      severity: "hold",
      evidence: "has changed lines 10-11 of a.txt, next to this edit",
      cause: "edit a.txt",
    },
  ]);
  await theirs.write("a.txt", changed(TEXT, 10, 11));
  expect(await evidenceFor("a.txt", changed(TEXT, 11))).toContain("10-11 of a.txt, where this edit lands");
  expect(await evidenceFor("a.txt", changed(TEXT, 8, 13))).toBeUndefined();
  expect(await evidenceFor("a.txt", changed(TEXT, 10, 11))).toBeUndefined();
  await theirs.write("a.txt", TEXT);
  expect(await evidenceFor("a.txt", null)).toBeUndefined();
});

test("lines are compared where they lie in their base, and earlier edits are not held again", async () => {
  const { ours, theirs, evidenceFor, advance } = scene();
  await theirs.write("a.txt", changed(TEXT, 10));
  advance("a.txt", `a\nb\nc\nd\ne\n${TEXT}`, ours);
  expect(await evidenceFor("a.txt", changed(ours.read("a.txt"), 5))).toBeUndefined();
  expect(await evidenceFor("a.txt", changed(ours.read("a.txt"), 11))).toContain("line 10 of a.txt");
  ours.save("a.txt", changed(ours.read("a.txt"), 11));
  expect(await evidenceFor("a.txt", changed(ours.read("a.txt"), 20))).toBeUndefined();
});

test("one symbol holds though git would merge it, and a whole claim holds unwritten", async () => {
  const { ours, theirs, compare, evidenceFor } = scene();
  await theirs.write("a.js", CODE.replace("one", "uno"));
  expect(await evidenceFor("a.js", CODE.replace("three", "tres"))).toBe("has changed a.js#first");
  const elsewhere = await ours.propose("a.js", CODE.replace("four", "cuatro"));
  expect(await compare(elsewhere)).toEqual([]);
  const planned = [{ action: "change", path: "a.js", whole: true }];
  expect(await compare(elsewhere, { planned })).toMatchObject([{ evidence: "claims all of a.js" }]);
});

test("without their base, other symbols pass and the rest waits until a fetch", async () => {
  const { ours, theirs, evidenceFor, advance } = scene();
  advance("a.js", `${CODE}// more\n`, theirs);
  await theirs.write("a.js", theirs.read("a.js").replace("one", "uno"));
  const inSymbol = CODE.replace("four", "cuatro");
  const withImport = `import b from "b";\n${inSymbol}`;
  expect(await evidenceFor("a.js", inSymbol)).toBeUndefined();
  expect(await evidenceFor("a.js", withImport)).toContain("`git fetch` would tell");
  ours.git("fetch");
  expect(await evidenceFor("a.js", withImport)).toBeUndefined();
});

test.each([
  [["new.txt", "a"], ["new.txt", "b"], "has created new.txt"],
  [["new.txt", "a"], ["new.txt", "a"], undefined],
  [["a.txt", null], ["a.txt", "b"], "has removed a.txt, which this edit changes"],
  [["a.txt", "a"], ["a.txt", null], "has changed a.txt, which this edit removes"],
  [["a.txt", null], ["a.txt", null], undefined],
  [["x/y", "a"], ["x", "b"], "has written x/y, which cannot exist beside x"],
  [["x", "a"], ["x/y", "b"], "has written x, which cannot exist beside x/y"],
  [["a.log", "a"], ["a.log", "b"], undefined],
  [["a.txt", "\0"], ["a.txt", changed(TEXT, 1)], expect.stringContaining("no telling")],
  [["a.txt", changed(TEXT, 1)], ["a.txt", "", { after: "unknown" }], expect.stringContaining("no telling")],
  [["b.dat", changed(TEXT, 1)], ["b.dat", changed(TEXT, 9)], expect.stringContaining("not merge by lines")],
])("whole files, case %#", async (theirEdit, ourEdit, evidence) => {
  const { theirs, evidenceFor } = scene({
    ".gitignore": "*.log",
    ".gitattributes": "*.dat -merge",
    "b.dat": TEXT,
  });
  await theirs.write(...theirEdit);
  expect(await evidenceFor(...ourEdit)).toEqual(evidence);
});

test("a file that everyone touches only gets a notice", async () => {
  const { ours, theirs, compare } = scene({ "CHANGELOG.md": TEXT });
  await theirs.write("CHANGELOG.md", `theirs\n${TEXT}`);
  expect(await compare(await ours.propose("CHANGELOG.md", `ours\n${TEXT}`))).toMatchObject([
    { severity: "notice", evidence: "has added lines at the top of CHANGELOG.md, next to this edit" },
  ]);
});

test("ids and paths that make no sense hold, and have taken nothing in", async () => {
  const { ours, theirs, evidenceFor, isTakenIn } = scene();
  await theirs.write("a.txt", changed(TEXT, 1));
  const [footprint] = theirs.footprints;
  const [commit, here] = ours.git("rev-parse", "HEAD", "HEAD:a.txt").split("\n");
  for (const id of ["--help", "HEAD:a.txt", commit, "f".repeat(64)]) {
    theirs.footprints = [{ ...footprint, extent: { base: id, result: `${id}0`, ranges: [] } }];
    expect([await evidenceFor("a.txt", changed(TEXT, 20)), await isTakenIn()]).toEqual([
      expect.any(String),
      false,
    ]);
  }
  for (const path of ["../ours/a.txt", `${ours.worktree}/a.txt`, "a.txt\0", "a.txt"]) {
    theirs.footprints = [{ ...footprint, path, extent: { ...footprint.extent, result: here } }];
    expect(await isTakenIn(), path).toBe(path === "a.txt");
  }
});

describe("their work is taken in", () => {
  const WAYS = {
    merge: ["merge", "--no-edit", "FETCH_HEAD"],
    rebase: ["rebase", "FETCH_HEAD"],
    "cherry-pick": ["cherry-pick", "FETCH_HEAD"],
    "uncommitted squash": ["merge", "--squash", "FETCH_HEAD"],
  };

  test.each(Object.keys(WAYS))("by %s, beside our own change to the file", async (way) => {
    const { ours, theirs, evidenceFor, isTakenIn } = scene();
    await theirs.write("a.txt", changed(TEXT, 10));
    await theirs.write("a.js", null);
    await theirs.write("new.txt", "new\n");
    theirs.commit();
    ours.save("a.txt", changed(TEXT, 20));
    ours.commit();
    ours.git("fetch", theirs.worktree, "topic");
    for (const file of ["a.txt", "a.js", "new.txt"])
      expect(await isTakenIn((each) => each === file)).toBe(false);
    ours.git(...WAYS[way]);
    expect(await isTakenIn()).toBe(true);
    expect(await evidenceFor("a.txt", changed(ours.read("a.txt"), 11))).toBeUndefined();
    expect(await evidenceFor("new.txt", "newer\n")).toBeUndefined();
  });

  test("by a squash on the remote, though their commits were never fetched and their lines are since rewritten", async () => {
    const { ours, theirs, isTakenIn, advance } = scene();
    await theirs.write("a.txt", changed(TEXT, 10));
    advance("a.txt", changed(TEXT, 10));
    advance("a.txt", "rewritten\n", ours);
    expect(await isTakenIn()).toBe(true);
  });

  test("not because it puts an old version back, nor because this tree is older than a file that it removes", async () => {
    const { ours, theirs, evidenceFor, isTakenIn, advance } = scene();
    advance("a.txt", changed(TEXT, 10), ours, theirs);
    advance("late.txt", "late\n", theirs);
    await theirs.write("a.txt", TEXT);
    await theirs.write("late.txt", null);
    for (const file of ["a.txt", "late.txt"]) expect(await isTakenIn((each) => each === file)).toBe(false);
    expect(await evidenceFor("a.txt", changed(TEXT, 10, 11))).toContain("line 10");
  });
});
