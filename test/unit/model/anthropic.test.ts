import { expect, test } from "vitest";
import { openModel } from "../../../src/model/open-model.ts";
import { ACT, answered, events, KEY, request, served, status } from "./serving.ts";

const block = (index, content_block, ...deltas) => [
  { type: "content_block_start", index, content_block },
  ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
  { type: "content_block_stop", index },
];
const USAGE = {
  input_tokens: 5,
  cache_creation_input_tokens: 60,
  cache_read_input_tokens: 700,
  output_tokens: 1,
};
const message = (blocks, delta = { stop_reason: "tool_use", stop_details: null }) =>
  events(
    { type: "message_start", message: { usage: USAGE } },
    { type: "ping" },
    ...blocks,
    { type: "from_the_future", delta: 1 },
    { type: "message_delta", delta, usage: { input_tokens: null, output_tokens: 42 } },
    { type: "message_stop" },
  );

const CONTENT = [
  { type: "thinking", thinking: "Hmm", signature: "sig" },
  { type: "text", text: "Looking" },
  { type: "redacted_thinking", data: "sealed" },
  { type: "tool_use", id: "toolu_1", name: "act", input: { cmd: "ls" } },
];
const STREAMED = message([
  ...block(
    0,
    { type: "thinking", thinking: "" },
    { type: "thinking_delta", thinking: "H" },
    { type: "thinking_delta", thinking: "mm" },
    { type: "signature_delta", signature: "sig" },
  ),
  ...block(1, { type: "text", text: "" }, { type: "text_delta", text: "Looking" }),
  ...block(2, CONTENT[2]),
  ...block(
    3,
    { ...CONTENT[3], input: {} },
    { type: "input_json_delta", partial_json: '{"cmd"' },
    { type: "input_json_delta", partial_json: ':"ls"}' },
  ),
]);
const WHOLE = JSON.stringify({
  type: "message",
  content: CONTENT,
  stop_reason: "tool_use",
  usage: { ...USAGE, output_tokens: 42 },
});
const RESULT = { role: "tool", callId: "toolu_1", text: "No", isError: true };

test.each([
  ["streamed", STREAMED],
  ["whole", WHOLE],
])("a %s reply counts cached tokens, and goes back as it came, in the documented form", async (_, answer) => {
  const { model, requests } = await served("anthropic", answer);

  const reply = await model.complete(request());
  await model.complete(request({ role: "assistant", ...reply }, RESULT, { role: "user", text: "Go on" }));

  expect(reply).toMatchObject({ text: "Looking", thinking: "Hmm", inputTokens: 765, outputTokens: 42 });
  expect(requests[1].headers).toMatchObject({ "x-api-key": KEY, "anthropic-version": "2023-06-01" });
  expect(requests[1].body).toEqual({
    model: "org/small:9b",
    max_tokens: 32_000,
    system: [{ type: "text", text: "Be brief." }],
    messages: [
      { role: "user", content: [{ type: "text", text: "Fix it" }] },
      { role: "assistant", content: CONTENT },
      {
        role: "user",
        content: [
          { type: "tool_result", tool_use_id: "toolu_1", content: "No", is_error: true },
          { type: "text", text: "Go on", cache_control: { type: "ephemeral" } },
        ],
      },
    ],
    tools: [{ name: "act", description: ACT.description, input_schema: ACT.parameters }],
    stream: true,
  });
});

test("reasoning whose signature no longer holds is left out", async () => {
  const rejection = status(400, {
    error: { message: "messages.1.content.0: Invalid `signature` in `thinking` block" },
  });
  const { model, requests } = await served("anthropic", STREAMED, rejection, STREAMED);

  const reply = await model.complete(request());
  await model.complete(request({ role: "assistant", ...reply }, RESULT));

  expect(requests[2].body.messages[1].content).toEqual([CONTENT[1], CONTENT[3]]);
});

test("signed reasoning that 0.1.0 stored goes back in its places", async () => {
  const { model, requests } = await served("anthropic", STREAMED);
  const echo = { anthropic: [0, 2].map((position) => ({ position, block: CONTENT[position] })) };
  const calls = [{ id: "toolu_1", name: "act", arguments: '{"cmd":"ls"}' }];

  await model.complete(request(...answered({ text: "Looking", calls, echo })));

  expect(requests[0].body.messages[1].content).toEqual(CONTENT);
});

test("ids that another API gave are made valid and distinct, and stay with their results", async () => {
  const { model, requests } = await served("anthropic", STREAMED);
  const ids = ["functions.act:0", "call_0", "call_0", "call_0"];

  await model.complete(
    request(...ids.flatMap((id) => answered({ text: "", calls: [{ id, name: "act", arguments: "{}" }] }))),
  );

  const blocks = requests[0].body.messages.flatMap(({ content }) => content);
  const sent = blocks.flatMap(({ id }) => id ?? []);
  expect(new Set(sent.filter((id) => /^[\w-]+$/.test(id))).size).toBe(4);
  expect(blocks.flatMap(({ tool_use_id }) => tool_use_id ?? [])).toEqual(sent);
});

test("a full context cuts a reply off", async () => {
  const { model } = await served("anthropic", message([], { stop_reason: "model_context_window_exceeded" }));

  expect((await model.complete(request())).isCutOff).toBe(true);
});

test("a refusal fails at once, with its reason", async () => {
  const refusal = { stop_reason: "refusal", stop_details: { type: "refusal", explanation: "Not this." } };
  const { model, requests } = await served("anthropic", message([], refusal));

  await expect(model.complete(request())).rejects.toThrow("the model refused. Not this. Reword the goal");
  expect(requests).toHaveLength(1);
});

test("ANTHROPIC_AUTH_TOKEN is sent as a bearer token", async () => {
  const { url, requests } = await served("anthropic", STREAMED);
  const env = { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: "", ANTHROPIC_AUTH_TOKEN: KEY };

  await openModel("anthropic/x", { endpoints: {}, env }).complete(request());

  expect(requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
  expect(requests[0].headers).not.toHaveProperty("x-api-key");
});
