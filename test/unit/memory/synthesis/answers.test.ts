import fc from "fast-check";
import { expect, test } from "vitest";
import { labelled, readMemories, readObservations } from "../../../../src/memory/synthesis/answers.ts";

const TRACES = labelled("t", ["first", "second"]);
const GOOD = { kind: "fix", title: "Title", text: 'Close "}" after </think>.', files: [], traces: ["t2"] };
const answerOf = (...observations) => JSON.stringify({ observations }, null, 2);

test.each([
  ["alone", answerOf(GOOD)],
  ["in a fence", `\uFEFFHere it is:\r\n\`\`\`json\r\n${answerOf(GOOD)}\r\n\`\`\`\r\nDone {at last}.`],
  ["after reasoning with a draft", `<think>Maybe ${answerOf()}. No {.</think>\n${answerOf(GOOD)}`],
  ["with another key first", JSON.stringify({ why: "Because", observations: [GOOD] })],
])("an answer is read %s", (_, answer) => {
  expect(readObservations(answer, TRACES)).toEqual([{ ...GOOD, traces: ["second"] }]);
});

test.each([
  ["is empty", ""],
  ["is prose", "Nothing to keep."],
  ["is cut off", answerOf(GOOD, GOOD).slice(0, -20)],
  ["has an unknown kind", answerOf(GOOD, { ...GOOD, kind: "rumour" })],
  ["has no words", answerOf(GOOD, { ...GOOD, text: " ... " })],
  ["cites nothing", answerOf(GOOD, { ...GOOD, traces: [] })],
  ["cites an unknown trace", answerOf(GOOD, { ...GOOD, traces: ["t1", "constructor"] })],
])("one that %s is rejected", (_, answer) => {
  expect(() => readObservations(answer, TRACES)).toThrow(/answer was rejected/);
});

test.each([{ observations: ["o2"] }, { observations: ["m1"] }, { observations: ["o1"], revises: "m2" }])(
  "a memory with the links %j is rejected",
  (links) => {
    const answer = JSON.stringify({ memories: [{ ...GOOD, ...links }] });
    expect(() => readMemories(answer, labelled("o", [1]), labelled("m", [2]))).toThrow(/not in the request/);
  },
);

test("an answer that is cut anywhere is rejected, and never read in part", () => {
  const texts = fc.array(fc.string().map((text) => ({ ...GOOD, text: `a${text}` })));
  const check = (observations, cut) => {
    const answer = answerOf(...observations);
    expect(readObservations(answer, TRACES)).toHaveLength(observations.length);
    expect(() => readObservations(answer.slice(0, cut % answer.length), TRACES)).toThrow(/rejected/);
  };
  fc.assert(fc.property(texts, fc.nat(), check), { seed: 1 });
});
