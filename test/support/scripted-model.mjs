// The one scripted part of every test: a loopback server that speaks the Anthropic Messages API.
import { once } from "node:events";
import { createServer } from "node:http";

export const say = (text) => ({ type: "text", text });
export const think = (thinking) => ({ type: "thinking", thinking });
export const call = (name, input = {}) => ({ type: "tool_use", name, input });
export const delegate = () =>
  call("Agent", { description: "Write", prompt: "Write it", subagent_type: "general-purpose" });
export const bash = (command) => call("Bash", { command });
export const planBlock = (plan) =>
  `::tether-plan-ready::\n${JSON.stringify({ steps: ["Make the change"], ...plan })}\n::tether-plan-end::`;
export const statePlan = (plan) => say(`Here is my plan.\n${planBlock(plan)}`);

/**
 * Each request gets the next reply: a list of blocks, or a function of the request that returns one.
 * After the last, the model says "Done." Every subagent goes through `subagentReplies` by itself.
 */
export async function startModel(replies, subagentReplies = []) {
  const scripts = { main: [...replies] };
  const requests = [];

  const server = createServer(async (request, response) => {
    const body = JSON.parse(Buffer.concat(await request.toArray()).toString() || "{}");
    if (new URL(request.url, "http://model").pathname !== "/v1/messages")
      return response.writeHead(404).end();
    // Requests with no tools are the agent's own chores, such as naming the conversation.
    if (!body.tools?.length) return stream(response, body.model, [say("Scripted")]);

    const author = request.headers["x-claude-code-agent-id"] ?? "main";
    scripts[author] ??= [...subagentReplies];
    const seen = { author, body, news: newsIn(body.messages), failed: failedIn(body.messages) };
    requests.push(seen);
    const reply = scripts[author].shift() ?? [say("Done.")];
    stream(response, body.model, typeof reply === "function" ? await reply(seen) : reply);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    /** Everything that the model has been told, as one string. */
    heard: () => requests.map(({ news }) => news).join("\n"),
    close: () => server.close().closeAllConnections(),
  };
}

/** A point in a script that waits until the test opens it. */
export function gate() {
  let open;
  let arrive;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  const reached = new Promise((resolve) => {
    arrive = resolve;
  });
  const before =
    (blocks = [say("Done.")]) =>
    async () => {
      arrive();
      await opened;
      return blocks;
    };
  return { open, reached, before };
}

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

function stream(response, model, blocks) {
  const send = (type, data) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  const id = (prefix) => `${prefix}_${crypto.randomUUID().replaceAll("-", "")}`;
  const usage = { input_tokens: 10, output_tokens: 10 };

  response.writeHead(200, { "content-type": "text/event-stream" });
  send("message_start", {
    message: { id: id("msg"), type: "message", role: "assistant", model, content: [], usage },
  });
  for (const [index, block] of blocks.entries()) {
    const start = (content_block) => send("content_block_start", { index, content_block });
    const add = (delta) => send("content_block_delta", { index, delta });
    if (block.type === "text") {
      start(say(""));
      // In pieces, so that sentinels are split as a real model's are.
      for (const text of block.text.match(/.{1,16}/gsu)) add({ type: "text_delta", text });
    } else if (block.type === "thinking") {
      start(think(""));
      add({ type: "thinking_delta", thinking: block.thinking });
      add({ type: "signature_delta", signature: "scripted" });
    } else {
      start({ ...block, id: id("toolu"), input: {} });
      add({ type: "input_json_delta", partial_json: JSON.stringify(block.input) });
    }
    send("content_block_stop", { index });
  }
  const stop_reason = blocks.some(({ type }) => type === "tool_use") ? "tool_use" : "end_turn";
  send("message_delta", { delta: { stop_reason }, usage });
  send("message_stop", {});
  response.end();
}
