// The Chat Completions API, as OpenCode and `tether run` use it.
export const chat = {
  path: "/v1/chat/completions",
  read: (headers, body) => ({
    author: headers["x-parent-session-id"] ? headers["x-session-affinity"] : "main",
    news: newsIn(body.messages),
  }),
  stream,
  shell: (command) => ({ type: "tool_use", name: "bash", input: { command, description: "Run it" } }),
};

export function newsIn(messages) {
  return messages
    .slice(messages.findLastIndex(({ role }) => role === "assistant") + 1)
    .filter(({ role }) => role !== "system")
    .flatMap(({ content }) => (typeof content === "string" ? [content] : content.map(({ text }) => text)))
    .join("\n");
}

function stream(response, model, blocks, { tokens = { input: 10, output: 10 }, isCutOff } = {}) {
  const id = (prefix) => `${prefix}_${crypto.randomUUID().replaceAll("-", "")}`;
  const head = { id: id("chat"), object: "chat.completion.chunk", created: 0, model };
  const send = (choice, rest) =>
    response.write(`data: ${JSON.stringify({ ...head, choices: [{ index: 0, ...choice }], ...rest })}\n\n`);

  response.writeHead(200, { "content-type": "text/event-stream" });
  send({ delta: { role: "assistant" } });
  let calls = 0;
  for (const block of blocks) {
    if (block.type === "text") {
      // In pieces, so that sentinels are split as a real model's are.
      for (const content of block.text.match(/.{1,16}/gsu)) send({ delta: { content } });
    } else if (block.type === "thinking") {
      send({ delta: { reasoning_content: block.thinking } });
    } else {
      const called = { name: block.name, arguments: block.raw ?? JSON.stringify(block.input) };
      send({
        delta: { tool_calls: [{ index: calls++, id: id("call"), type: "function", function: called }] },
      });
    }
  }
  const usage = {
    prompt_tokens: tokens.input,
    completion_tokens: tokens.output,
    total_tokens: tokens.input + tokens.output,
  };
  const ending = calls > 0 ? "tool_calls" : "stop";
  send({ delta: {}, finish_reason: isCutOff ? "length" : ending }, { usage });
  response.end("data: [DONE]\n\n");
}
