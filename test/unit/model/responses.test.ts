import { expect, test } from "vitest";
import { responses as api } from "../../../src/model/apis/responses.ts";
import { apiOf } from "../../../src/model/complete.ts";
import { openModel } from "../../../src/model/open-model.ts";
import { findTarget } from "../../../src/model/target.ts";
import { ACT, answered, events, KEY, request, serve, served, status } from "./serving.ts";

const REASONING = { type: "reasoning", id: "rs_1", summary: [], encrypted_content: "sealed" };
const MESSAGE = { type: "message", id: "msg_1", role: "assistant", phase: "commentary" };
const CALL = { type: "function_call", call_id: "call_1", name: "act", arguments: '{"cmd":"ls"}' };
const item = (output_index, done, ...deltas) => [
  { type: "response.output_item.added", output_index, item: { ...done, encrypted_content: undefined } },
  ...deltas.map((delta) => ({ ...delta, item_id: done.id, output_index })),
  { type: "response.output_item.done", output_index, item: { ...done, status: "completed" } },
];
const usage = {
  input_tokens: 100,
  input_tokens_details: { cached_tokens: 60 },
  output_tokens: 30,
  output_tokens_details: { reasoning_tokens: 20 },
};
const ANSWER = events(
  { type: "response.created", response: { id: "resp_1", created_at: 0, model: "gpt-5.6", error: null } },
  ...item(0, REASONING),
  ...item(1, MESSAGE, { type: "response.output_text.delta", delta: "Looking" }),
  ...item(
    2,
    { ...CALL, id: "fc_1" },
    { type: "response.function_call_arguments.delta", delta: CALL.arguments },
  ),
  { type: "response.completed", response: { usage } },
);

test.each([
  [{}, true],
  [{ OPENAI_BASE_URL: "https://api.openai.com/v1/" }, true],
  [{ OPENAI_BASE_URL: "http://lab.test/v1/responses" }, true],
  [{ OPENAI_BASE_URL: "https://api.openai.com/v1/chat/completions" }, false],
  [{ OPENAI_BASE_URL: "http://lab.test/v1" }, false],
])("with %j, that openai/ speaks Responses is %s", (env, expected) => {
  const target = findTarget("openai/gpt-5.6", {}, { OPENAI_API_KEY: KEY, ...env });

  expect(apiOf(target, new Set()) === api).toBe(expected);
});

test("a server that refuses tools on chat completions gets Responses from then on, in the documented form", async () => {
  const message =
    "Function tools with reasoning_effort are not supported for gpt-5.6 in /v1/chat/completions. " +
    "To use function tools, use /v1/responses or set reasoning_effort to 'none'.";
  const { url, requests } = await serve(
    status(400, { error: { message, param: "reasoning_effort" } }),
    ANSWER,
  );
  const env = { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: KEY };
  const model = openModel("openai/gpt-5.6", { endpoints: {}, env });

  const reply = await model.complete(request());
  await model.complete(request(...answered(reply)));

  expect(reply).toMatchObject({ text: "Looking", inputTokens: 100, outputTokens: 30 });
  expect(requests.map(({ url }) => url)).toEqual(["/v1/chat/completions", "/v1/responses", "/v1/responses"]);
  expect(requests[2].headers.authorization).toBe(`Bearer ${KEY}`);
  expect(requests[2].body).toEqual({
    model: "gpt-5.6",
    input: [
      { role: "developer", content: "Be brief." },
      { role: "user", content: [{ type: "input_text", text: "Fix it" }] },
      REASONING,
      {
        role: "assistant",
        id: "msg_1",
        phase: "commentary",
        content: [{ type: "output_text", text: "Looking" }],
      },
      CALL,
      { type: "function_call_output", call_id: "call_1", output: "ran 0" },
    ],
    tools: [{ type: "function", ...ACT, strict: false }],
    store: false,
    include: ["reasoning.encrypted_content"],
    stream: true,
  });
});

test("reasoning that cannot be decrypted is left out of that request only", async () => {
  const error = {
    message: "The encrypted content could not be verified.",
    code: "invalid_encrypted_content",
  };
  const { model, requests } = await served("responses", ANSWER, status(400, { error }), ANSWER);
  const asked = request(...answered(await model.complete(request())));

  await model.complete(asked);
  await model.complete(asked);

  expect(requests.map(({ body }) => /sealed|msg_1/.test(JSON.stringify(body)))).toEqual([
    false,
    true,
    false,
    true,
  ]);
});
