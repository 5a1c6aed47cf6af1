// The one scripted part of every test: a loopback server that speaks the API of each agent.
import { once } from "node:events";
import { createServer } from "node:http";
import { anthropic } from "./wires/anthropic.mjs";
import { chat } from "./wires/chat.mjs";
import { responses } from "./wires/responses.mjs";

const WIRES = [anthropic, chat, responses];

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
    const wire = WIRES.find(({ path }) => path === new URL(request.url, "http://model").pathname);
    if (!wire) return response.writeHead(404).end();
    // Requests with no tools are the agent's own chores, such as naming the conversation.
    if (wire.isChore?.(request.headers, body) ?? !body.tools?.length)
      return wire.stream(response, body.model, [say("Scripted")]);

    const seen = { body, ...wire.read(request.headers, body) };
    const { author } = seen;
    scripts[author] ??= [...subagentReplies];
    requests.push(seen);
    const reply = scripts[author].shift() ?? [say("Done.")];
    wire.stream(response, body.model, typeof reply === "function" ? await reply(seen) : reply);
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
