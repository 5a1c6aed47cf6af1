// Ollama's own chat API, as `tether run` uses it.
import { newsIn } from "./chat.mjs";

export const ollama = {
  path: "/api/chat",
  read: (_, body) => ({ author: "main", news: newsIn(body.messages) }),
  stream,
  errorBody: ({ message }) => ({ error: message }),
};

function stream(response, model, blocks, { tokens = { input: 10, output: 10 }, isCutOff } = {}) {
  const send = (fields, rest) => {
    const message = { role: "assistant", content: "", ...fields };
    response.write(`${JSON.stringify({ model, created_at: new Date(0), message, done: false, ...rest })}\n`);
  };

  response.writeHead(200, { "content-type": "application/x-ndjson" });
  let calls = 0;
  for (const block of blocks) {
    if (block.type === "text") {
      for (const content of block.text.match(/.{1,16}/gsu)) send({ content });
    } else if (block.type === "thinking") {
      send({ thinking: block.thinking });
    } else {
      const called = { index: calls++, name: block.name, arguments: block.raw ?? block.input };
      send({ tool_calls: [{ id: `call_${crypto.randomUUID().slice(0, 8)}`, function: called }] });
    }
  }
  const counts = { prompt_eval_count: tokens.input, eval_count: tokens.output };
  send({}, { done: true, done_reason: isCutOff ? "length" : "stop", ...counts });
  response.end();
}
