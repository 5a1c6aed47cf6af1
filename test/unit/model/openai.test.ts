import fc from "fast-check";
import { expect, test } from "vitest";
import { openai } from "../../../src/model/apis/openai.ts";
import { readEvents } from "../../../src/model/events.ts";
import { findTarget } from "../../../src/model/target.ts";
import { runs } from "../../support/fuzzing.ts";
import { ACT, events, KEY, request, served, status } from "./serving.ts";

const chunks = (...deltas) => events(...deltas.map((delta) => ({ choices: [{ delta }] })), "[DONE]");
const calling = (...deltas) => chunks(...deltas.map((delta) => ({ tool_calls: [delta] })));
const act = (text, rest) => ({ function: { name: "act", arguments: text }, ...rest });
const more = (text, rest) => ({ function: { arguments: text }, ...rest });
const read = (...pieces) => openai.read(readEvents(pieces.map((piece) => Buffer.from(piece))));
const bodyFor = (name, env, asked, entry) =>
  JSON.parse(
    JSON.stringify(
      openai.body(findTarget(name, { openai: { api: "openai", ...entry } }, env), asked, { isPlain: false }),
    ),
  );

test("a request has the documented form", async () => {
  const { model, requests } = await served("openai", chunks({ content: "Hi" }));
  const calls = [{ id: "c1", name: "act", arguments: '{"cmd": "ls",}' }];

  await model.complete(
    request(
      { role: "assistant", text: "", calls },
      { role: "tool", callId: "c1", text: "a", isError: false },
    ),
  );

  expect(requests[0]).toMatchObject({
    url: "/v1/chat/completions",
    headers: { authorization: `Bearer ${KEY}` },
  });
  expect(requests[0].body).toEqual({
    model: "org/small:9b",
    messages: [
      { role: "system", content: "Be brief." },
      { role: "user", content: "Fix it" },
      { role: "assistant", content: "", tool_calls: [act('{"cmd":"ls"}', { id: "c1", type: "function" })] },
      { role: "tool", tool_call_id: "c1", content: "a" },
    ],
    tools: [{ type: "function", function: ACT }],
    stream: true,
    stream_options: { include_usage: true },
  });
});

test.each([
  [{ OPENAI_API_KEY: KEY }, "max_completion_tokens"],
  [{ OPENAI_BASE_URL: "http://lab.test" }, "max_tokens"],
])("with %j the limit on a reply is %s", (env, field) => {
  expect(bodyFor("openai/x", env, request(), { maxOutputTokens: 99 })[field]).toBe(99);
});

test.each([
  [
    "interleaved",
    [
      act("", { index: 0, id: "a" }),
      act("{", { index: 1, id: "b" }),
      more('{"n":1}', { index: 0 }),
      more('"n":2}', { index: 1 }),
    ],
  ],
  ["with no index or id", [act('{"n"'), more(":1}"), act(""), more('{"n":2}')]],
  [
    "by id alone",
    [act("{", { id: "a" }), act("{", { id: "b" }), more('"n":1}', { id: "a" }), more('"n":2}', { id: "b" })],
  ],
  ["all at index 0", [act('{"n":1}', { index: 0, id: "" }), act('{"n":2}', { index: 0, id: "" })]],
  ["with one id for all", [act('{"n":1}', { index: 0, id: "a" }), act('{"n":2}', { index: 1, id: "a" })]],
  [
    "with the name repeated",
    [
      act('{"n"', { index: 0 }),
      act(":1}", { index: 0 }),
      act("", { index: 0 }),
      act('{"n":2}', { index: 1 }),
    ],
  ],
  [
    "with a new id on each piece",
    [act("{", { index: 0, id: "a" }), more('"n":1}', { index: 0, id: "b" }), act('{"n":2}', { index: 1 })],
  ],
  ["with objects for arguments", [act({ n: 1 }), act({ n: 2 })]],
])("calls streamed %s are told apart", async (_, deltas) => {
  const { calls } = await read(calling(...deltas));

  expect(calls.map((call) => call.name + call.arguments)).toEqual(['act{"n":1}', 'act{"n":2}']);
  expect(new Set(calls.map(({ id }) => id).filter(Boolean)).size).toBe(2);
});

const WHOLE = { choices: [{ message: { content: "Hi", reasoning_content: "Hmm", tool_calls: null } }] };

test.each([
  ["reasoning_content", chunks({ reasoning_content: "Hmm", content: null }, { content: "Hi" })],
  ["both fields for reasoning", chunks({ reasoning: "Hmm", reasoning_content: "Hmm" }, { content: "Hi" })],
  ["a think block", chunks({ content: "\n<thi" }, { content: "nk>\nHmm\n</think>\n\nHi" })],
  ["content in parts", chunks({ reasoning: "Hmm", content: [{ type: "text", text: "Hi" }] })],
  ["a refusal", chunks({ reasoning: "Hmm", refusal: "Hi" })],
  [
    "no [DONE] or last line break",
    events({ choices: [{ delta: WHOLE.choices[0].message, finish_reason: "stop" }] }).trim(),
  ],
  ["no stream", JSON.stringify(WHOLE)],
  ["indented JSON after blank lines and a BOM", `\ufeff\n\n${JSON.stringify(WHOLE, null, 2)}`],
])("an answer with %s is read", async (_, answer) => {
  expect(await read(answer)).toMatchObject({ text: "Hi", thinking: "Hmm", inputTokens: 0, outputTokens: 0 });
});

test("a think tag later in the text is text", async () => {
  expect((await read(chunks({ content: "Use <think>a</think>" }))).text).toBe("Use <think>a</think>");
});

test("a reply is the same however its bytes are cut, with comments and CRLF", async () => {
  const texts = fc.array(fc.string({ unit: "grapheme" }), { minLength: 1 });
  const property = fc.asyncProperty(
    texts,
    fc.integer({ min: 1, max: 40 }),
    fc.boolean(),
    async (pieces, size, isCrlf) => {
      const stream = `: PROCESSING\n\n${events(
        ...pieces.map((content) => ({ choices: [{ delta: { content } }], usage: null })),
        { choices: [{ delta: {}, finish_reason: "stop" }] },
        { choices: [], usage: { prompt_tokens: 7, completion_tokens: 3 } },
        "[DONE]",
      )}`;
      const bytes = Buffer.from(isCrlf ? stream.replaceAll("\n", "\r\n") : stream);
      const cut = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
        bytes.subarray(n * size, (n + 1) * size),
      );

      expect(await read(...cut)).toMatchObject({ text: pieces.join(""), inputTokens: 7, outputTokens: 3 });
    },
  );
  await fc.assert(property, runs(100));
});

const SIGNED = { extra_content: { google: { thought_signature: "sig" } } };
const detail = (fields) => ({ reasoning_details: [{ type: "reasoning.text", index: 0, ...fields }] });

test.each([
  ["DeepSeek", chunks({ reasoning_content: "Hmm", content: "Hi" }), { reasoning_content: "Hmm" }],
  ["Gemini", calling(act("{}", SIGNED)), { tool_calls: [SIGNED] }],
  [
    "OpenRouter",
    chunks(detail({ text: "H" }), detail({ text: "mm" }), detail({ signature: "sig" }), { content: "Hi" }),
    detail({ text: "Hmm", signature: "sig" }),
  ],
])("%s gets its reasoning back, after it has been stored", async (_, answer, expected) => {
  const stored = JSON.parse(JSON.stringify(await read(answer)));

  const { messages } = bodyFor(
    "openai/x",
    { OPENAI_API_KEY: KEY },
    request({ role: "assistant", ...stored }),
  );

  expect(messages[2]).toMatchObject(expected);
});

test("DeepSeek gets the field for reasoning even in a turn that had none", () => {
  const asked = request({ role: "assistant", text: "Hi", calls: [], echo: { anthropic: [] } });

  expect(bodyFor("openai/deepseek-chat", { OPENAI_API_KEY: KEY }, asked).messages[2]).toEqual({
    role: "assistant",
    content: "Hi",
    reasoning_content: "",
  });
});

test("a server that rejects stream_options is asked again without", async () => {
  const { model, requests } = await served(
    "openai",
    status(422, "Extra inputs: stream_options"),
    chunks({ content: "Hi" }),
  );

  expect((await model.complete(request())).text).toBe("Hi");
  expect(requests.map(({ body }) => "stream_options" in body)).toEqual([true, false]);
});
