// The Anthropic Messages API, as Claude Code uses it.
import { setTimeout as sleep } from "node:timers/promises";

const say = (text) => ({ type: "text", text });

const ERROR_TYPES = {
  400: "invalid_request_error",
  401: "authentication_error",
  403: "permission_error",
  404: "not_found_error",
  429: "rate_limit_error",
  529: "overloaded_error",
};

export const anthropic = {
  path: "/v1/messages",
  read: (headers, body) => ({
    author: headers["x-claude-code-agent-id"] ?? "main",
    news: newsIn(body.messages),
    failed: failedIn(body.messages),
  }),
  stream,
  shell: (command) => ({ type: "tool_use", name: "Bash", input: { command } }),
  lostWords: { type: "thinking", thinking: "" },
  errorBody: ({ status, message }) => ({
    type: "error",
    error: { type: ERROR_TYPES[status] ?? "api_error", message },
  }),
};

function blocksSinceLastReply(messages) {
  return messages
    .slice(messages.findLastIndex(({ role }) => role === "assistant") + 1)
    .flatMap(({ content }) => (typeof content === "string" ? [say(content)] : content));
}

function newsIn(messages) {
  const textOf = (block) =>
    typeof block === "string" ? block : (block.text ?? [block.content ?? []].flat().map(textOf).join("\n"));
  return blocksSinceLastReply(messages).map(textOf).join("\n");
}

function failedIn(messages) {
  return blocksSinceLastReply(messages).some((block) => block.is_error);
}

/** `cachedTokens` are a part of the input. `pauseMs` goes between blocks. */
async function stream(response, model, blocks, { tokens, isCutOff, cachedTokens, pauseMs } = {}) {
  const send = (type, data) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  const id = (prefix) => `${prefix}_${crypto.randomUUID().replaceAll("-", "")}`;
  const usage = { input_tokens: 10, output_tokens: 10 };
  if (tokens) Object.assign(usage, { input_tokens: tokens.input, output_tokens: tokens.output });
  if (cachedTokens)
    Object.assign(usage, {
      input_tokens: usage.input_tokens - cachedTokens,
      cache_read_input_tokens: cachedTokens,
    });

  // On a busy machine Claude Code may write a reply to its transcript before it has read the final count.
  const isClaudeCode = response.req?.headers["user-agent"]?.startsWith("claude-cli");

  response.writeHead(200, { "content-type": "text/event-stream" });
  send("message_start", {
    message: {
      id: id("msg"),
      type: "message",
      role: "assistant",
      model,
      content: [],
      usage: isClaudeCode ? usage : { ...usage, output_tokens: 1 },
    },
  });
  for (const [index, block] of blocks.entries()) {
    if (pauseMs && index > 0) await sleep(pauseMs);
    const start = (content_block) => send("content_block_start", { index, content_block });
    const add = (delta) => send("content_block_delta", { index, delta });
    if (block.type === "text") {
      start(say(""));
      // In pieces, so that sentinels are split as a real model's are.
      for (const text of block.text.match(/.{1,16}/gsu)) add({ type: "text_delta", text });
    } else if (block.type === "thinking") {
      start({ type: "thinking", thinking: "" });
      add({ type: "thinking_delta", thinking: block.thinking });
      add({ type: "signature_delta", signature: "scripted" });
    } else {
      start({ type: "tool_use", name: block.name, id: id("toolu"), input: {} });
      add({ type: "input_json_delta", partial_json: block.raw ?? JSON.stringify(block.input) });
    }
    send("content_block_stop", { index });
  }
  const stop_reason = blocks.some(({ type }) => type === "tool_use") ? "tool_use" : "end_turn";
  send("message_delta", { delta: { stop_reason: isCutOff ? "max_tokens" : stop_reason }, usage });
  send("message_stop", {});
  response.end();
}
