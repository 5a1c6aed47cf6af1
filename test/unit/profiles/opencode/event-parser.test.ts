import fc from "fast-check";
import { expect, test } from "vitest";
import { readServerSentEvents } from "../../../../src/core/server-sent-events.ts";
import { findPlans } from "../../../../src/intents/sentinels.ts";
import { EventParser } from "../../../../src/profiles/opencode/event-parser.ts";
import { runs } from "../../../support/fuzzing.ts";
import { planBlock } from "../../../support/scripted-model.mjs";

const SEEDED = { seed: 1, numRuns: 300 };
const DECOY = planBlock({ summary: "Decoy" });
const PROMPTED_AT = 100;

const message = (id, info) => ({
  type: "message.updated",
  properties: { info: { id, sessionID: "s", role: "assistant", time: { created: PROMPTED_AT }, ...info } },
});
const part = (messageID, id, fields) => ({
  type: "message.part.updated",
  properties: { part: { id, messageID, type: "text", ...fields } },
});
const toolCall = (messageID, status = "running") =>
  part(messageID, "tool", { type: "tool", callID: "call", state: { status, output: DECOY } });

/** The events of one part of a message. The last carries all of its text. */
function streamed(messageID, text, { type = "text", size = 7 } = {}) {
  const partID = `${messageID}-${type}`;
  return [
    part(messageID, partID, { type, text: "", time: { start: 1 } }),
    ...text.match(new RegExp(`.{1,${size}}`, "gsu")).map((delta) => ({
      type: "message.part.delta",
      properties: { messageID, partID, field: "text", delta },
    })),
    part(messageID, partID, { type, text, time: { start: 1, end: 2 } }),
  ];
}

function listen() {
  const heard = { plans: [], warnings: 0 };
  const parser = new EventParser({
    onText: (_, text) => heard.plans.push(...findPlans(text).map((block) => block.value?.summary)),
    onStatus: () => {},
    log: { warn: () => heard.warnings++ },
  });
  parser.follow("s", PROMPTED_AT);
  return { parser, heard, take: (events) => events.map((event) => parser.take(event)) };
}

const DECOYS = [
  [message("user", { role: "user" }), ...streamed("user", DECOY)],
  [message("summary", { summary: true }), ...streamed("summary", DECOY)],
  [message("forked", { time: { created: PROMPTED_AT - 1 } }), ...streamed("forked", DECOY)],
  [message("other", { sessionID: "unprompted" }), ...streamed("other", DECOY)],
  [
    message("thought"),
    ...streamed("thought", DECOY, { type: "reasoning" }),
    toolCall("thought", "completed"),
  ],
  [null, "text", { type: "message.updated" }, { type: "brand.new", properties: { text: DECOY } }],
];
const summaries = fc.array(fc.constantFrom("é", "漢", "😀", "\u2028", "a", '"', "\\"), { maxLength: 8 });

test("only the assistant's own plan is heard, once and before its call, however the stream is cut", async () => {
  const cuts = fc.array(fc.integer({ min: 1, max: 90 }), { minLength: 1 });
  const sizes = fc.integer({ min: 1, max: 40 });
  const ends = fc.constantFrom("\n", "\r\n");
  const property = fc.asyncProperty(
    fc.tuple(summaries, fc.shuffledSubarray(DECOYS), sizes, cuts, ends),
    async ([letters, decoys, size, lengths, end]) => {
      const summary = `a${letters.join("")}z`;
      const text = streamed("m", `Well.\n${planBlock({ summary })}`, { size });
      const events = [...decoys.flat(), message("m"), ...text.slice(0, -1), toolCall("m")];
      const bytes = Buffer.from(
        events.map((event) => `: note${end}data: ${JSON.stringify(event)}${end}${end}`).join(""),
      );
      async function* chunks() {
        for (let at = 0, turn = 0; at < bytes.length; turn++) {
          const length = lengths[turn % lengths.length];
          yield bytes.subarray(at, at + length);
          at += length;
        }
      }
      const { parser, heard, take } = listen();
      for await (const data of readServerSentEvents(chunks())) take([JSON.parse(data)]);
      const expected = findPlans(planBlock({ summary })).map(({ value }) => value.summary);
      expect([parser.hasReached("s", "call"), heard.plans]).toEqual([true, expected]);
      take([text.at(-1), toolCall("m", "completed")]);
      expect(heard.plans).toEqual(expected);
    },
  );
  await fc.assert(property, runs(100));
});

test("wherever the stream breaks, a plan is heard whole and once, and its call waits for it", () => {
  const text = streamed("m", planBlock({ summary: "Real" }));
  const events = [message("m"), ...text.slice(0, -1), toolCall("m"), text.at(-1)];
  const positions = fc.array(fc.nat(events.length), { minLength: 3, maxLength: 3 });
  const property = fc.property(positions, (unsorted) => {
    const [broke, reconnected, caughtUp] = unsorted.toSorted((a, b) => a - b);
    const { parser, heard, take } = listen();
    take(events.slice(0, broke));
    parser.noteGap();
    parser.takeStored(events.slice(0, caughtUp).filter(({ type }) => type !== "message.part.delta"));
    for (const event of events.slice(reconnected)) {
      if (parser.hasReached("s", "call")) expect(heard.plans).toEqual(["Real"]);
      take([event]);
    }
    expect([parser.hasReached("s", "call"), heard.plans]).toEqual([true, ["Real"]]);
  });
  fc.assert(property, runs(300));
});

test("an event of any shape is survived, and a malformed one is logged", () => {
  const { heard, take } = listen();
  const types = fc.constantFrom(
    "message.updated",
    "message.part.updated",
    "message.part.delta",
    "session.status",
  );
  take(fc.sample(fc.record({ type: types, properties: fc.jsonValue() }), SEEDED));
  expect(heard).toEqual({ plans: [], warnings: SEEDED.numRuns });
});

test.each([
  [{ finish: "stop" }, "Bye"],
  [{ finish: "tool-calls" }, undefined],
  [{ error: { name: "MessageAbortedError" } }, undefined],
])("a reply that ends with %j has the last words %j", (ending, words) => {
  const { parser, take } = listen();
  take([message("m"), ...streamed("m", "Bye"), message("m", ending)]);
  expect(parser.lastWords("s")).toBe(words);
});
