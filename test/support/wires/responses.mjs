// The OpenAI Responses API, as Codex and `tether run` use it.
export const responses = {
  path: "/v1/responses",
  // Its newer models get their tools among the input, and a chore may have tools as well.
  isChore: (_, body) => body.text?.format !== undefined,
  read: (headers, body) => ({
    author: headers["x-openai-subagent"] ? headers["thread-id"] : "main",
    news: newsIn(body.input),
  }),
  stream,
  shell: (cmd) => ({ type: "tool_use", name: "exec_command", input: { cmd } }),
};

const isFromModel = ({ type, role }) => role === "assistant" || type?.endsWith("_call");

function newsIn(items) {
  const textOf = (part) =>
    typeof part === "string"
      ? part
      : (part.text ?? [part.content ?? part.output ?? []].flat().map(textOf).join("\n"));
  return items
    .slice(items.findLastIndex(isFromModel) + 1)
    .map(textOf)
    .join("\n");
}

/** `cachedTokens` are a part of the input. */
function stream(
  response,
  model,
  blocks,
  { tokens = { input: 10, output: 10 }, cachedTokens = 0, isCutOff } = {},
) {
  const send = (type, data) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  const id = newId("resp");

  response.writeHead(200, { "content-type": "text/event-stream" });
  send("response.created", { response: { id, model, created_at: 0, error: null } });
  for (const [output_index, item] of blocks.map(itemOf).entries()) {
    const place = { item_id: item.id, output_index };
    if (item.type === "message") {
      send("response.output_item.added", { output_index, item: { ...item, content: [] } });
      // In pieces, so that sentinels are split as a real model's are.
      for (const delta of item.content[0].text.match(/.{1,16}/gsu))
        send("response.output_text.delta", { ...place, delta });
    } else if (item.type === "reasoning") {
      send("response.output_item.added", {
        output_index,
        item: { type: item.type, id: item.id, summary: [] },
      });
      send("response.reasoning_summary_text.delta", {
        ...place,
        summary_index: 0,
        delta: item.summary[0].text,
      });
    }
    send("response.output_item.done", { output_index, item });
  }
  const usage = {
    input_tokens: tokens.input,
    input_tokens_details: { cached_tokens: cachedTokens },
    output_tokens: tokens.output,
    total_tokens: tokens.input + tokens.output,
  };
  if (isCutOff)
    send("response.incomplete", {
      response: { id, usage, incomplete_details: { reason: "max_output_tokens" } },
    });
  else send("response.completed", { response: { id, usage } });
  response.end();
}

/** A call whose input is text goes to a freeform tool. Its name may be `namespace.tool`. */
function itemOf({ type, text, thinking, name: fullName, input, raw }) {
  if (type === "text")
    return { type: "message", id: newId("msg"), role: "assistant", content: [{ type: "output_text", text }] };
  if (type === "thinking") {
    const summary = [{ type: "summary_text", text: thinking }];
    return { type: "reasoning", id: newId("rs"), summary, encrypted_content: "scripted" };
  }
  const [name, namespace] = fullName.split(".").reverse();
  const call = { call_id: newId("call"), name, namespace, status: "completed" };
  return typeof input === "string"
    ? { type: "custom_tool_call", id: newId("ctc"), ...call, input }
    : { type: "function_call", id: newId("fc"), ...call, arguments: raw ?? JSON.stringify(input) };
}

function newId(prefix) {
  return `${prefix}_${crypto.randomUUID().replaceAll("-", "")}`;
}
