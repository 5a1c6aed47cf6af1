import fc from "fast-check";
import { expect, test } from "vitest";
import { runs } from "../../support/fuzzing.ts";
import {
  ACT,
  answered,
  chunks,
  events,
  KEY,
  modelAt,
  read as readAs,
  request,
  serve,
  served,
  status,
} from "./serving.ts";

const calling = (...deltas) => chunks(...deltas.map((delta) => ({ tool_calls: [delta] })));
const act = (text, rest) => ({ function: { name: "act", arguments: text }, ...rest });
const more = (text, rest) => ({ function: { arguments: text }, ...rest });
const read = (...pieces) => readAs("openai", ...pieces);
const HI = chunks({ content: "Hi" });

async function messagesSent(name, asked) {
  const { url, requests } = await serve(HI);
  await modelAt("openai", url, { name }).model.complete(asked);
  return requests[0].body.messages;
}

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

test("a server that refuses max_tokens gets max_completion_tokens from then on", async () => {
  const message =
    "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.";
  const { url, requests } = await serve(status(400, { error: { message } }), HI);
  const { model } = modelAt("openai", url, { entry: { maxOutputTokens: 99 } });

  await model.complete(request());
  await model.complete(request());

  expect(requests.map(({ body }) => [body.max_tokens, body.max_completion_tokens])).toEqual([
    [99, undefined],
    [undefined, 99],
    [undefined, 99],
  ]);
});

/** Mistral's checks of a conversation, with its words. */
function mistral(response, { messages }) {
  const foreign = messages.find(({ tool_call_id: id }) => id && !/^[a-zA-Z0-9]{9}$/.test(id));
  const calls = messages.flatMap(({ tool_calls = [] }) => tool_calls.map(({ id }) => id));
  const message = [
    foreign && `Tool call id was ${foreign.tool_call_id} but must be a-z, A-Z, 0-9, with a length of 9.`,
    messages.some(({ tool_call_id: id }) => id && !calls.includes(id)) && "Unexpected tool call id",
    messages.some(({ role }, n) => role === "user" && messages[n - 1].role === "tool") &&
      "Unexpected role 'user' after role 'tool'",
  ].find(Boolean);
  if (message) status(400, { object: "error", message, type: "invalid_request_message_order" })(response);
  else response.end(HI);
}

test.each(["D681PevKs", "toolu_01A09q90qw90lq917835lq9"])(
  "Mistral takes the user's turn after the result of the call %s, and refuses only once",
  async (id) => {
    const { model, requests } = await served("openai", mistral);
    const reply = { text: "", calls: [{ id, name: "act", arguments: "{}" }] };
    const asked = request(...answered(reply), { role: "user", text: "Go on" });

    expect((await model.complete(asked)).text).toBe("Hi");
    await model.complete(asked);

    expect(requests).toHaveLength(3);
    expect(requests[2].body).toEqual(requests[1].body);
    expect(requests[2].body.messages.at(-1)).toEqual({ role: "user", content: "Go on" });
  },
);

test.each([
  ["no id", {}],
  ["the same id", { id: "a" }],
  ["another id", { id: "b" }],
])("a name at index 0 and its arguments at index 1, with %s, are one call", async (_, rest) => {
  const { calls } = await read(
    calling(
      act("", { index: 0, id: "a" }),
      more('{"cmd"', { index: 1, ...rest }),
      more(':"ls"}', { index: 1 }),
    ),
  );

  expect(calls).toEqual([{ id: "a", name: "act", arguments: '{"cmd":"ls"}' }]);
});

test("a call with no name is kept, so that the model can be told", async () => {
  expect((await read(calling(more("{}", { index: 0 })))).calls).toMatchObject([{ name: "unnamed" }]);
});

test.each([
  ["in the completion", { completion_tokens: 30, completion_tokens_details: { reasoning_tokens: 20 } }],
  ["only in the total", { completion_tokens: 10 }],
])("cached tokens, and reasoning that is counted %s, count once", async (_, counts) => {
  const usage = {
    prompt_tokens: 100,
    prompt_tokens_details: { cached_tokens: 60 },
    total_tokens: 130,
    ...counts,
  };

  expect(await read(events({ choices: [], usage }) + HI)).toMatchObject({
    inputTokens: 100,
    outputTokens: 30,
  });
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
  [
    "in pieces, all at index 0",
    [
      act("", { index: 0, id: "a" }),
      more('{"n":1}', { index: 0 }),
      act("", { index: 0, id: "b" }),
      more('{"n":2}', { index: 0 }),
    ],
  ],
  [
    "with the arguments one index late",
    [
      act("", { index: 0, id: "a" }),
      more('{"n":1}', { index: 1 }),
      act("", { index: 1, id: "b" }),
      more('{"n":2}', { index: 2 }),
    ],
  ],
  [
    "with a name that comes late",
    [
      act("{", { index: 0 }),
      more("", { index: 1, id: "b" }),
      more('"n":1}', { index: 0 }),
      act('{"n":2}', { index: 1 }),
    ],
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
  [
    "Mistral's thinking parts",
    chunks({ content: [{ type: "thinking", thinking: [{ type: "text", text: "Hmm" }] }] }, { content: "Hi" }),
  ],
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
  ["vLLM", chunks({ reasoning: "Hmm", content: "Hi" }), { reasoning: "Hmm" }],
  ["Gemini", calling(act("{}", SIGNED)), { tool_calls: [SIGNED] }],
  [
    "OpenRouter",
    chunks(detail({ text: "H" }), detail({ text: "mm" }), detail({ signature: "sig" }), { content: "Hi" }),
    detail({ text: "Hmm", signature: "sig" }),
  ],
])("%s gets its reasoning back, after it has been stored", async (_, answer, expected) => {
  const messages = await messagesSent("x", request(...answered(await read(answer))));

  expect(messages[2]).toMatchObject(expected);
});

test("DeepSeek gets the field for reasoning even in a turn that had none", async () => {
  const asked = request({ role: "assistant", text: "Hi", calls: [], echo: { anthropic: [] } });

  expect((await messagesSent("deepseek-chat", asked))[2]).toEqual({
    role: "assistant",
    content: "Hi",
    reasoning_content: "",
  });
});

test("Gemini is told to do without the signature of a call that another model made", async () => {
  const message = "Function call is missing a thought_signature in functionCall parts.";
  const { url, requests } = await serve(status(400, [{ error: { code: 400, message } }]), HI);
  const { model } = modelAt("openai", url, { name: "gemini-3-pro" });

  await model.complete(request(...answered(await read(calling(act("{}"))))));

  expect(requests[1].body.messages[2].tool_calls[0].extra_content).toEqual({
    google: { thought_signature: "skip_thought_signature_validator" },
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
