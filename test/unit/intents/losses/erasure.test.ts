import fc from "fast-check";
import { expect, test } from "vitest";
import { blameOf } from "../../../../src/intents/losses/blame.ts";
import { findErasure } from "../../../../src/intents/losses/erasure.ts";
import { reapply } from "../../../../src/intents/losses/reapply.ts";

const split = (text) => text.split("|");

/** What is left once A's work is put back, after these versions by these writers and then `after`. Lines end in `|`. */
function putBack(committed, history, after) {
  const versions = [committed, ...history.map(([, text]) => text)].map(split);
  const steps = history.map(([writer], index) => ({
    writers: writer ? [writer] : [],
    before: versions[index],
    after: versions[index + 1],
  }));
  const change = {
    committed: versions[0],
    before: versions.at(-1),
    after: split(after),
    isRevert: after === committed,
  };
  const blame = blameOf(change.committed, steps, change.before);
  return findErasure(change, blame, (writers) => writers.includes("A"))?.restored.join("|");
}

test.each([
  ["other quotes and no semicolon", 'say("hi");', "say('hi')"],
  ["a wrap", "call(one, two);", "call(|  one,|  two,|);"],
  ["added braces", "if (a) go();", "if (a) {|  go();|}"],
  ["a name added to an import", "import { a } from 'm';", "import { a, b } from 'm';"],
  ["sorted names", "import { b, a } from 'm';", "import { a, b } from 'm';"],
  ["a wrapped comment", "// one two three four", "// one two|// three four"],
  ["other line ends", "go();", "go();\r"],
])("%s erases nothing", (_what, written, relaid) => {
  expect(putBack("top|end", [["A", `top|${written}|end`]], `top|${relaid}|end`)).toBeUndefined();
});

test("nor does moving a line", () => {
  expect(putBack("one|two", [["A", "mine|one|two"]], "one|two|mine")).toBeUndefined();
});

test.each([
  ["an operator", "if (a < b)|x", "if (a <= b)|x", "if (a < b)|y", "if (a <= b)|y"],
  ["a dropped argument", "f(a, b)|x", "f(a)|x", "f(a, b)|y", "f(a)|y"],
  ["a deletion", "one|dead|two", "one|two", "one|dead|two|new", "one|two|new"],
  ["indentation alone", "if a:|go()", "if a:|  go()", "if a:|go()", "if a:|  go()"],
  ["a block around old code", "go();|x|y", "try {|  go();|}|x|y", "go();|x|z", "try {|  go();|}|x|z"],
  ["a line in a function that was deleted", "f() {|a|}|x", "f() {|a|mine|}|x", "x", "f() {|a|mine|}|x"],
  [
    "one line of many that were all changed",
    "k = 1|k = 2",
    "k = 1|k = 9|k = 2",
    "j = 1|j = 9|j = 2",
    "j = 1|k = 9|j = 2",
  ],
  ["a line where an unrelated one was added", "top", "top|mine", "top|theirs too", "top|mine|theirs too"],
])("%s is put back, and the rest stands", (_what, committed, written, after, restored) => {
  expect(putBack(committed, [["A", written]], after)).toBe(restored);
});

test("only the victim's lines come back, though others' were beside them", () => {
  const history = [
    ["", "top|user|end"],
    ["A", "top|user|mine|end"],
    ["B", "top|user|mine|own|end"],
  ];
  expect(putBack("top|end", history, "top|end")).toBe("top|mine|end");
});

test("a line that has been in a stash is still its writer's, and one that the user rewrote is not", () => {
  expect(
    putBack(
      "top",
      [
        ["A", "top|mine"],
        ["", "top"],
        ["", "top|mine"],
      ],
      "top",
    ),
  ).toBe("top|mine");
  expect(
    putBack(
      "top",
      [
        ["A", "top|mine"],
        ["", "top|better"],
      ],
      "top",
    ),
  ).toBeUndefined();
});

test("a writer may take back what they added to another's line", () => {
  expect(
    putBack(
      "top",
      [
        ["A", "top|use a"],
        ["B", "top|use a b"],
      ],
      "top|use a",
    ),
  ).toBeUndefined();
});

const edits = fc.array(
  fc.record({ writer: fc.constantFrom("A", "B", ""), at: fc.nat(), replaces: fc.boolean() }),
  {
    minLength: 1,
    maxLength: 12,
  },
);

/** Each edit adds a line that starts with its writer, perhaps in place of a committed one. */
function play(someEdits) {
  const committed = Array.from({ length: 8 }, (_, index) => `c${index}`);
  const steps = [];
  let lines = committed;
  for (const [index, { writer, at, replaces }] of someEdits.entries()) {
    const place = at % lines.length;
    const after = lines.toSpliced(
      place,
      replaces && lines[place][0] === "c" ? 1 : 0,
      `${writer || "u"}${index}`,
    );
    steps.push({ writers: writer ? [writer] : [], before: lines, after });
    lines = after;
  }
  return { committed, steps, lines };
}

test("after a revert, putting back gives the committed file with that writer's edits alone", () => {
  const property = fc.property(edits, (someEdits) => {
    const { committed, steps, lines } = play(someEdits);
    const change = { committed, before: lines, after: committed, isRevert: true };
    const restored =
      findErasure(change, blameOf(committed, steps, lines), ([writer]) => writer === "A")?.restored ??
      committed;
    const removed = steps
      .filter(({ writers }) => writers[0] === "A")
      .flatMap(({ before, after }) => before.filter((line) => !after.includes(line)));
    expect(restored.filter((line) => line[0] !== "c")).toEqual(lines.filter((line) => line[0] === "A"));
    expect(restored.filter((line) => line[0] === "c")).toEqual(
      committed.filter((line) => !removed.includes(line)),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("taking one writer's edits back leaves everyone else's, and doing so twice changes nothing", () => {
  const property = fc.property(edits, (someEdits) => {
    const { committed, steps, lines } = play(someEdits);
    const theirs = steps.filter(({ writers }) => writers[0] === "A").reverse();
    const takeBack = (now) =>
      theirs.reduce(
        (text, { before, after }) => reapply({ from: after, to: before }, text, "leave out").lines,
        now,
      );
    const reverted = takeBack(lines);
    const removed = theirs.flatMap(({ before, after }) => before.filter((line) => !after.includes(line)));
    expect(reverted.filter((line) => line[0] !== "c")).toEqual(lines.filter((line) => /^[Bu]/.test(line)));
    expect(reverted.filter((line) => line[0] === "c")).toEqual(
      committed.filter((line) => lines.includes(line) || removed.includes(line)),
    );
    expect(takeBack(reverted)).toEqual(reverted);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each([
  ["keep both", "top|old|newer|end"],
  ["leave out", "top|newer|end"],
])("a change that clashes with a newer one can %s", (onClash, result) => {
  const merged = reapply(
    { from: split("top|mid|end"), to: split("top|old|end") },
    split("top|newer|end"),
    onClash,
  );
  expect(merged).toEqual({ lines: split(result), hasClash: true });
});

test("a formatter between the edits and the revert changes nothing of that, though all lines look alike", () => {
  const property = fc.property(edits, fc.constantFrom("A", "B", ""), (someEdits, formatter) => {
    const plain = play(someEdits);
    const dress = (lines, indent) => lines.map((name) => `${indent}${name}(value);`);
    const undress = (lines) => lines.map((line) => line.trim().replace("(value);", ""));
    const [committed, before] = [dress(plain.committed, " "), dress(plain.lines, "\t")];
    const steps = [
      ...plain.steps.map((step) => ({
        ...step,
        before: dress(step.before, " "),
        after: dress(step.after, " "),
      })),
      { writers: formatter ? [formatter] : [], before: dress(plain.lines, " "), after: before },
    ];
    const change = { committed, before, after: committed, isRevert: true };
    const erasure = findErasure(change, blameOf(committed, steps, before), ([writer]) => writer === "A");
    const restored = undress(erasure?.restored ?? committed);
    const removed = plain.steps
      .filter(({ writers }) => writers[0] === "A")
      .flatMap((step) => step.before.filter((line) => !step.after.includes(line)));
    expect(restored.filter((line) => line[0] === "A")).toEqual(plain.lines.filter((line) => line[0] === "A"));
    expect(restored.filter((line) => line[0] === "c").sort()).toEqual(
      plain.committed.filter((line) => !removed.includes(line)),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("lines that come back into a file that is now CRLF get that line end", () => {
  const { lines } = reapply(
    { from: split("top|new|"), to: split("top|old|") },
    split("top\r|new\r|"),
    "leave out",
  );
  expect(lines).toEqual(split("top\r|old\r|"));
});
