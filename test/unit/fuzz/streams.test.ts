import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readServerSentEvents } from "../../../src/core/server-sent-events.ts";
import { readEvents } from "../../../src/model/events.ts";
import { Failure } from "../../../src/model/failure.ts";
import { chunkSizes, cutUp, mutatedJson, mutatedText, runs } from "../../support/fuzzing.ts";
import { anthropic } from "../../support/wires/anthropic.mjs";
import { chat } from "../../support/wires/chat.mjs";
import { gemini } from "../../support/wires/gemini.mjs";
import { ollama } from "../../support/wires/ollama.mjs";
import { responses } from "../../support/wires/responses.mjs";
import { read } from "../model/serving.ts";

const BLOCKS = [
  { type: "thinking", thinking: "Hm." },
  { type: "text", text: 'Café 😀 {"a": [' },
  { type: "tool_use", name: "act", input: { cmd: "bash ls" } },
];

describe.each([
  ["anthropic", anthropic],
  ["openai", chat],
  ["responses", responses],
  ["google", gemini],
  ["ollama", ollama],
])("an answer of %s's", async (api, wire) => {
  const written = [];
  const write = (text = "") => written.push(text);
  await wire.stream({ writeHead() {}, write, end: write }, "model", BLOCKS);
  const sample = written.join("");

  /** Without the calls' ids, which may be made up. */
  async function outcomeOf(chunks) {
    try {
      const reply = await read(api, ...chunks);
      return { ...reply, calls: reply.calls.map(({ id, ...call }) => call) };
    } catch (error) {
      if (error instanceof Failure) return error.kind;
      throw error;
    }
  }

  test("damaged anywhere, gives the same reply or failure however it is cut", async () => {
    const damaged = mutatedText([sample], ["data: ", "\n\n", ":", "{", "}", "[DONE]", '"error":1,']);
    const property = fc.asyncProperty(damaged, chunkSizes, async (text, sizes) => {
      const bytes = Buffer.from(text);
      expect(await outcomeOf(cutUp(bytes, sizes))).toEqual(await outcomeOf([bytes]));
    });
    await fc.assert(property, runs(40));
  });

  test("with any value in any field, gives a well-formed reply or a failure", async () => {
    const values = sample.match(/\{.*\}/g).map((json) => JSON.parse(json));
    const property = fc.asyncProperty(mutatedJson([values]), async (events) => {
      const text = events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
      const outcome = await outcomeOf([Buffer.from(text)]);
      if (typeof outcome === "string") return;
      expect([outcome.inputTokens, outcome.outputTokens].every(Number.isSafeInteger)).toBe(true);
      const texts = [outcome.text, outcome.thinking, ...outcome.calls.flatMap(Object.values)];
      expect(texts.filter((each) => typeof each !== "string")).toEqual([]);
    });
    await fc.assert(property, runs(100));
  });

  test("that breaks off gives no part of a reply", async () => {
    const bytes = Buffer.from(sample);
    const { text, calls } = await outcomeOf([bytes]);
    expect(text).toBe(BLOCKS[1].text);
    const property = fc.asyncProperty(fc.nat(bytes.length), async (end) => {
      const outcome = await outcomeOf([bytes.subarray(0, end)]);
      if (outcome !== "dropped") expect(outcome).toMatchObject({ text, calls });
    });
    await fc.assert(property, runs(100));
  });
});

async function all(values) {
  const found = [];
  for await (const value of values) found.push(value);
  return found;
}

test("documents come back as they were, however they are indented and cut", async () => {
  const documents = fc.array(fc.record({ value: fc.jsonValue({ maxDepth: 3 }) }));
  const property = fc.asyncProperty(documents, fc.nat(2), chunkSizes, async (values, indent, sizes) => {
    const texts = values.map((value) => JSON.stringify(value, null, indent));
    const chunks = cutUp(Buffer.from(texts.join("\r\n")), sizes);
    expect(await readEvents(chunks)).toEqual(texts.map((text) => JSON.parse(text)));
  });
  await fc.assert(property, runs(100));
});

test("the data of server-sent events comes back as it was, among other fields, however it is cut", async () => {
  const line = fc.string({ unit: fc.constantFrom("a", " ", ":", "data:", "é", "😀", "\u2028", "\ufeff") });
  const events = fc.array(fc.array(line, { minLength: 1, maxLength: 3 }));
  const property = fc.asyncProperty(
    events,
    fc.constantFrom("\n", "\r\n"),
    chunkSizes,
    async (sent, end, sizes) => {
      const lines = sent.flatMap((data) => [...data.map((text) => `data: ${text}`), ": ping", "id: 1", ""]);
      const bytes = Buffer.from(`\ufeff${lines.map((text) => text + end).join("")}`);
      expect(await all(readServerSentEvents(cutUp(bytes, sizes)))).toEqual(
        sent.map((data) => data.join("\n")),
      );
    },
  );
  await fc.assert(property, runs(200));
});
