// The one scripted part of every test: a loopback server that speaks the API of each agent and provider.
import { once } from "node:events";
import { createServer } from "node:http";
import { anthropic } from "./wires/anthropic.mjs";
import { chat } from "./wires/chat.mjs";
import { copilot } from "./wires/copilot.mjs";
import { gemini } from "./wires/gemini.mjs";
import { ollama } from "./wires/ollama.mjs";
import { qwen } from "./wires/qwen.mjs";
import { responses } from "./wires/responses.mjs";

const WIRES = [anthropic, chat, copilot, gemini, ollama, qwen, responses];

export const say = (text) => ({ type: "text", text });
export const think = (thinking) => ({ type: "thinking", thinking });
export const call = (name, input = {}) => ({ type: "tool_use", name, input });
/** A call whose arguments are sent as written. Ollama sends only JSON, so there they are one JSON string. */
export const rawCall = (name, raw) => ({ type: "tool_use", name, raw });
export const delegate = () =>
  call("Agent", { description: "Write", prompt: "Write it", subagent_type: "general-purpose" });
export const bash = (command) => call("Bash", { command });
export const planBlock = (plan) =>
  `::tether-plan-ready::\n${JSON.stringify({ steps: ["Make the change"], ...plan })}\n::tether-plan-end::`;
export const planCommand = (plan) => `cat <<'EOF'\n${planBlock(plan)}\nEOF`;
export const planInWords = (plan) => say(`Here is my plan.\n${planBlock(plan)}`);
/** As a model that complies states it: by a command beside its other calls, or else as its last message. */
export const statePlan = (plan) => ({ type: "plan", plan });

// These go among a reply's blocks, and say how it is sent.
export const tokens = (input, output) => ({ manner: { tokens: { input, output } } });
/** Its words arrive though it makes calls. By default they are lost, as those of current Claude models often are. */
export const wordsKept = () => ({ manner: { keepsWords: true } });
export const cutOff = () => ({ manner: { isCutOff: true } });
/** The connection breaks half way through. */
export const dropped = () => ({ manner: { isDropped: true } });
/** The default headers let a client retry at once. */
export const httpError = (status, message = "Scripted error", headers = { "retry-after": "0" }) => ({
  manner: { error: { status, message, headers } },
});

/**
 * Each request gets the next reply: a list of blocks, or a function of the request that returns one.
 * After the last, the model says "Done." Every subagent goes through `subagentReplies` by itself.
 * With `scriptsChores`, a request that has no tools is answered from the script like any other.
 */
export async function startModel(replies, subagentReplies = [], { scriptsChores = false } = {}) {
  const scripts = { main: [...replies] };
  const requests = [];

  const server = createServer(async (request, response) => {
    const raw = Buffer.concat(await request.toArray()).toString();
    const body = JSON.parse(raw || "{}");
    const { pathname } = new URL(request.url, "http://model");
    const wire = WIRES.find(({ path }) =>
      typeof path === "string" ? path === pathname : path.test(pathname),
    );
    if (!wire) return response.writeHead(404).end();
    // Requests with no tools are the agent's own chores, such as naming the conversation.
    if (!scriptsChores && (wire.isChore?.(request.headers, body) ?? !body.tools?.length))
      return wire.stream(response, body.model, [say("Scripted")]);

    const seen = { body, raw, headers: request.headers, ...wire.read(request.headers, body) };
    const { author } = seen;
    scripts[author] ??= [...subagentReplies];
    requests.push(seen);
    const reply = scripts[author].shift() ?? [say("Done.")];
    answer(wire, response, body.model, typeof reply === "function" ? await reply(seen) : reply);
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

function answer(wire, response, model, reply) {
  const parts = [reply].flat();
  const { error, isDropped, keepsWords, ...manner } = Object.assign({}, ...parts.map((part) => part.manner));
  const blocks = asDelivered(
    parts.filter(({ manner }) => !manner),
    wire,
    keepsWords,
  );
  if (!error) return wire.stream(isDropped ? breakingHalfWay(response) : response, model, blocks, manner);
  const body = wire.errorBody?.(error) ?? { error: { message: error.message } };
  response.writeHead(error.status, { "content-type": "application/json", ...error.headers });
  response.end(JSON.stringify(body));
}

function asDelivered(blocks, wire, keepsWords) {
  const makesCalls = blocks.some(({ type }) => type === "tool_use");
  return blocks.flatMap((block) => {
    if (block.type === "plan")
      return makesCalls ? wire.shell(planCommand(block.plan)) : planInWords(block.plan);
    return block.type === "text" && makesCalls && !keepsWords ? (wire.lostWords ?? []) : block;
  });
}

function breakingHalfWay(response) {
  const pieces = [];
  return {
    writeHead: (...head) => response.writeHead(...head),
    write: (piece) => pieces.push(piece),
    end: () => response.write(pieces.slice(0, pieces.length / 2).join(""), () => response.destroy()),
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
