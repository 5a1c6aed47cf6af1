import { expect, test } from "vitest";
import { httpError, say } from "../../support/scripted-model.mjs";
import { chunks, events, KEY, modelAt, request, scripted, serve, served, status } from "./serving.ts";

const error = (message, rest) => ({ error: { message, ...rest } });
const failed = (cause) => ({ type: "response.failed", response: { error: cause } });
/** An error of the provider behind OpenRouter. */
const routed = (code, raw) =>
  error("Provider returned error", { code, metadata: { raw, provider_name: "Acme" } });
const exhausted = (quotaId) =>
  error("You exceeded your current quota", {
    code: 429,
    status: "RESOURCE_EXHAUSTED",
    details: [
      { "@type": "type.googleapis.com/google.rpc.QuotaFailure", violations: [{ quotaId }] },
      { "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: "26s" },
    ],
  });
const failureOf = (model, options) =>
  model.complete(request(), options).then(
    () => expect.unreachable(),
    (thrown) => thrown,
  );

test.each([
  ["ollama", 404, { error: "model 'org/small:9b' not found" }, "Run `ollama pull org/small:9b`"],
  ["ollama", 400, { error: "registry.ollama.ai/library/x:latest does not support tools" }, "can call tools"],
  [
    "ollama",
    500,
    { error: "model requires more system memory (9 GiB) than is available" },
    "lower endpoints.ollama.context_tokens",
  ],
  ["ollama", 404, "404 page not found", "Check the model's name, and endpoints.ollama.base_url"],
  [
    "openai",
    404,
    error("The model `x` does not exist", { code: "model_not_found" }),
    "Set --model to one that http",
  ],
  ["openai", 429, error("You exceeded your current quota", { type: "insufficient_quota" }), "Add credit"],
  ["openai", 402, error("Insufficient Balance"), "Add credit"],
  ["openai", 400, [error("API key not valid. Please pass a valid API key.")], "Set THE_KEY"],
  ["openai", 403, "<html><title>Forbidden</title></html>", "HTTP 403: Forbidden. Set THE_KEY"],
  ["openai", 404, error("No endpoints found that support tool use"), "can call tools"],
  [
    "openai",
    400,
    { object: "error", message: '"auto" tool choice requires --enable-auto-tool-choice' },
    "turn tool calls on",
  ],
  ["openai", 500, error("tools param requires --jinja flag"), "turn tool calls on"],
  ["openai", 422, { detail: [{ msg: "Field required" }] }, "Field required"],
  ["ollama", 400, { error: "invalid model name" }, "Check --model"],
  ["openai", 200, { error: "Unexpected endpoint or method. (POST /chat/completions)" }, "most end in /v1"],
  ["openai", 200, "<!doctype html>", "the answer is a web page. Check"],
  ["openai", 200, events({ choices: "many" }), "unknown form (choices:"],
  ["openai", 200, events(error("No such key", { code: 401 })), "Set THE_KEY"],
  ["openai", 200, events({ choices: [{ delta: {}, finish_reason: "content_filter" }] }), "Reword the goal"],
  ["anthropic", 404, error("model: claude-x", { type: "not_found_error" }), "Set --model to one that http"],
  ["anthropic", 400, error("Your credit balance is too low"), "Add credit"],
  ["anthropic", 400, error("max_tokens: too many"), "serves the anthropic API"],
  [
    "anthropic",
    200,
    events({ type: "message_start" }, { type: "content_block_stop" }),
    "unknown form (index:",
  ],
  ["openai", 200, chunks({ refusal: "Not this." }), "the model refused. Not this. Reword the goal"],
  [
    "openai",
    400,
    routed(400, JSON.stringify(error("temperature is too high"))),
    "Provider returned error: Acme: temperature is too high. Check",
  ],
  ["openai", 200, events(routed(502, error("This model does not support tools"))), "can call tools"],
  ["responses", 200, events({ type: "error", code: "insufficient_quota", message: "No" }), "Add credit"],
  ["responses", 200, events(failed({ code: "invalid_prompt", message: "Flagged" })), "Flagged. Check"],
  ["google", 400, error("API key not valid.", { code: 400, status: "INVALID_ARGUMENT" }), "Set THE_KEY"],
  ["google", 404, error("models/x is not found for API version v1beta"), "Set --model to one that http"],
  ["google", 429, exhausted("GenerateRequestsPerDayPerProjectPerModel-FreeTier"), "quota. Add credit"],
  ["google", 200, events({ promptFeedback: { blockReason: "SAFETY" } }), "(SAFETY). Reword the goal"],
])("%s: %i %j fails at once", async (api, code, body, advice) => {
  const { model, requests } = await served(api, status(code, body));

  expect(await failureOf(model)).toMatchObject({
    message: expect.stringContaining(advice),
    isOverflow: false,
  });
  expect(requests).toHaveLength(1);
});

test.each([
  [400, "prompt is too long: 213462 tokens > 200000 maximum"],
  [
    400,
    "This model's maximum context length is 8192 tokens. However, your messages resulted in 8545 tokens.",
  ],
  [400, "Your input exceeds the context window of this model"],
  [400, "the input length exceeds the context length"],
  [400, "request (9044 tokens) exceeds the available context size (2048 tokens), try increasing it"],
  [400, "The number of tokens to keep from the initial prompt is greater than the context length"],
  [400, "The input token count (1196265) exceeds the maximum number of tokens allowed (1048575)"],
  [500, "Context size has been exceeded."],
  [413, "Request exceeds the maximum size"],
  [429, "Request too large for gpt-4o on tokens per min (TPM): Limit 30000, Requested 41000"],
])("%i %s is an overflow", async (code, message) => {
  const { model, requests } = await served("openai", status(code, error(message)));

  expect((await failureOf(model)).isOverflow).toBe(true);
  expect(requests).toHaveLength(1);
});

test.each([
  [
    "openai",
    400,
    routed(400, JSON.stringify({ type: "error", ...error("prompt is too long: 213462 tokens") })),
  ],
  [
    "openai",
    200,
    events(routed(400, error("No", { type: "invalid_request_error", code: "context_length_exceeded" }))),
  ],
  ["responses", 200, events(failed({ code: "context_length_exceeded", message: "No" }))],
])("%s: %i %j is an overflow", async (api, code, body) => {
  const { model } = await served(api, status(code, body));

  expect((await failureOf(model)).isOverflow).toBe(true);
});

test.each([
  ["google", status(429, exhausted("GenerateContentInputTokensPerModelPerMinute-FreeTier"))],
  ["openai", status(402, error("Too much is in flight"), { "retry-after": "26" })],
])("%s: a limit that passes is waited out for as long as the server says", async (api, answer) => {
  const { model, delays } = await served(api, answer, status(400, "Second"));

  await failureOf(model);

  expect(delays).toEqual([expect.toSatisfy((delayMs) => delayMs >= 26_000 && delayMs <= 32_500)]);
});

const inStream = (message) => `{"done":false}\n${JSON.stringify({ error: message })}\n`;
const XML = "XML syntax error on line 8: element <function> closed by </parameter>";

test.each([
  [
    "ollama",
    inStream(
      `error parsing tool call: raw='{"cmd":"echo credit balance${" x".repeat(400)}', err=unexpected end`,
    ),
    "error parsing tool call: unexpected end",
  ],
  ["ollama", inStream(XML), XML],
  ["ollama", status(500, { error: XML }), XML],
  [
    "openai",
    status(400, error("Failed to call a function", { code: "tool_use_failed" })),
    "Failed to call a function",
  ],
  ["google", events({ candidates: [{ finishReason: "MALFORMED_FUNCTION_CALL" }] }), "it was malformed"],
])("%s: a call that the server cannot parse is a reply that says why (%#)", async (api, answer, why) => {
  const { model, requests } = await served(api, answer);

  expect(await model.complete(request())).toMatchObject({ calls: [], unreadableCall: why });
  expect(requests).toHaveLength(1);
});

test("a server that still refuses a request that was changed as it asked is not asked again", async () => {
  const { model, requests } = await served("anthropic", status(400, error("thinking: not supported")));

  expect((await failureOf(model)).message).toContain("thinking: not supported. Check --model");
  expect(requests).toHaveLength(2);
});

test("delays double, with jitter, until the retries run out", async () => {
  const { model, delays } = await served("openai", status(429, error(`Slow down, ${KEY}`)));
  const announced = [];

  const { message } = await failureOf(model, { onRetry: (...retry) => announced.push(retry) });

  expect(message).toContain("failed after 8 attempts: HTTP 429: Slow down, [REDACTED]. Try again later");
  expect(announced).toEqual(delays.map((delayMs) => ["HTTP 429: Slow down, [REDACTED]", delayMs]));
  const shares = [1, 2, 4, 8, 16, 32, 60].map((seconds, n) => delays[n] / 1000 / seconds);
  expect(shares.every((share) => share >= 0.5 && share <= 1)).toBe(true);
  expect(new Set(shares).size).toBeGreaterThan(1);
});

test.each([
  [{ "retry-after": "20" }, 20_000, 25_000],
  [{ "retry-after": "1", "retry-after-ms": "40" }, 40, 50],
  [{ "retry-after": "soon" }, 500, 1000],
  [{ "retry-after": "Thu, 01 Jan 1970 00:00:00 GMT" }, 500, 1000],
])("%j is a delay of %i to %i ms", async (headers, least, most) => {
  const { model, delays } = await scripted("openai", [httpError(429, "Wait", headers), [say("Hi")]]);

  await model.complete(request());

  expect(delays).toEqual([expect.toSatisfy((delayMs) => delayMs >= least && delayMs <= most)]);
});

test.each(["3600", "Fri, 01 Jan 2100 00:00:00 GMT"])(
  "a wait until %s is reported, and not sat out",
  async (after) => {
    const { model, delays } = await served("openai", status(429, "Wait", { "retry-after": after }));

    expect((await failureOf(model)).message).toMatch(/It asks for a wait of \d{4,} s/);
    expect(delays).toEqual([]);
  },
);

test("an abort ends a delay with its reason", async () => {
  const { url } = await serve(status(429, "Wait", { "retry-after": "200" }));
  const { model } = modelAt("openai", url, { pacing: { sleep: undefined } });
  const controller = new AbortController();
  const onRetry = () => setImmediate(() => controller.abort("stopped"));

  expect(await failureOf(model, { signal: controller.signal, onRetry })).toBe("stopped");
});

const START = { type: "message_start", message: {} };

test.each([
  ["openai", events({ choices: [{ delta: { content: "Hal" } }] }), "ended before"],
  ["openai", 'data: {"choices": [{"del', "ended before"],
  ["openai", events("[DONE]"), "ended before"],
  ["openai", "", "ended before"],
  [
    "openai",
    events(error("Provider disconnected", { code: "server_error" }), "[DONE]"),
    "Provider disconnected",
  ],
  ["openai", events({ choices: [{ delta: {}, finish_reason: "error" }] }, "[DONE]"), "ended before"],
  ["openai", (response) => response.socket.resetAndDestroy(), "the connection broke"],
  ["anthropic", events(START, { type: "message_delta", delta: { stop_reason: "end_turn" } }), "ended before"],
  [
    "anthropic",
    events(START, { type: "error", ...error("Overloaded", { type: "overloaded_error" }) }),
    "Overloaded",
  ],
  ["ollama", '{"message":{"content":"Hal"},"done":false}\n', "ended before"],
  ["ollama", inStream("the runner has stopped"), "the runner has stopped"],
  ["openai", status(429, routed(429, "x is rate-limited upstream")), "Acme: x is rate-limited upstream"],
  ["responses", events({ type: "response.in_progress" }), "ended before"],
  ["responses", events(failed({ code: "server_error", message: "Our fault" })), "Our fault"],
  ["google", events({ candidates: [{ content: { parts: [{ text: "Hal" }] } }] }), "ended before"],
])("%s: %j is retried", async (api, answer, why) => {
  const { model, requests } = await served(api, answer, status(400, "Second"));
  const reasons = [];

  await failureOf(model, { onRetry: (reason) => reasons.push(reason) });

  expect(reasons).toEqual([expect.stringContaining(why)]);
  expect(requests).toHaveLength(2);
});

test.each([
  ["before its headers", () => {}],
  ["in its stream", (response) => response.write(": thinking\n\n")],
])("a server that goes silent %s is tried once more", async (_, answer) => {
  const { url } = await serve(answer);
  const { model } = modelAt("openai", url, { pacing: { silenceMs: 20 } });

  expect((await failureOf(model)).message).toContain("after 2 attempts: the server went silent");
});

test("a server that is not running fails after seconds, not minutes, and says what to start", async () => {
  const { url, server } = await serve("");
  server.close();
  const { model, delays } = modelAt("ollama", url);

  expect((await failureOf(model)).message).toContain(`Start \`ollama serve\` at ${url}, or set`);
  expect(delays.reduce((sum, each) => sum + each)).toBeLessThanOrEqual(3000);
});

test("https to a server that speaks http fails at once", async () => {
  const { url } = await serve("");
  const { model, delays } = modelAt("ollama", url.replace("http", "https"));

  expect((await failureOf(model)).message).toContain("speaks another protocol");
  expect(delays).toEqual([]);
});

test("a redirect is not followed", async () => {
  const elsewhere = await serve("");
  const { model } = await served("anthropic", status(307, "", { location: elsewhere.url }));

  expect((await failureOf(model)).message).toContain(`redirects to ${elsewhere.url}`);
  expect(elsewhere.requests).toEqual([]);
});
