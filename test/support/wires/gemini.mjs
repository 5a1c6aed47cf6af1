// Gemini's API, as Gemini CLI and `tether run` use it.
export const gemini = {
  path: /^\/v1beta\/models\/[^/]+:streamGenerateContent$/,
  // Only a subagent can end its task by a call. Nothing in a request names it but its first message.
  read: (_, { contents, tools = [] }) => ({
    author: toolsIn(tools).includes("complete_task") ? JSON.stringify(contents[0]) : "main",
    news: contents
      .slice(contents.findLastIndex(({ role }) => role === "model") + 1)
      .flatMap(({ parts }) => parts.flatMap((part) => part.text ?? resultIn(part.functionResponse.response)))
      .join("\n"),
  }),
  stream,
  shell: (command) => ({ type: "tool_use", name: "run_shell_command", input: { command } }),
};

/** The AI SDK repeats the tool's name beside its result. */
function resultIn({ name, ...result }) {
  return Object.values(result);
}

function toolsIn(tools) {
  return tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations.map(({ name }) => name));
}

function stream(response, _, blocks, { tokens = { input: 10, output: 10 }, isCutOff } = {}) {
  const send = (parts, candidate, rest) => {
    const chunk = { candidates: [{ content: { role: "model", parts }, ...candidate }], ...rest };
    response.write(`data: ${JSON.stringify(chunk)}\r\n\r\n`);
  };
  response.writeHead(200, { "content-type": "text/event-stream" });
  const firstCall = blocks.find(({ type }) => type === "tool_use");
  for (const block of blocks) {
    // In pieces, so that sentinels are split as a real model's are.
    if (block.type === "text") for (const text of block.text.match(/.{1,16}/gsu)) send([{ text }]);
    else if (block.type === "thinking") send([{ text: block.thinking, thought: true }]);
    else {
      const thoughtSignature = block === firstCall ? "c2NyaXB0ZWQ=" : undefined;
      send([{ functionCall: { name: block.name, args: block.input }, thoughtSignature }]);
    }
  }
  const usageMetadata = { promptTokenCount: tokens.input, candidatesTokenCount: tokens.output };
  send([], { finishReason: isCutOff ? "MAX_TOKENS" : "STOP" }, { usageMetadata, modelVersion: "scripted" });
  response.end();
}
