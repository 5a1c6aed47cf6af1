import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";
import { apiOf } from "../../../src/model/complete.ts";
import { readEvents } from "../../../src/model/events.ts";
import { openModel } from "../../../src/model/open-model.ts";
import { findTarget } from "../../../src/model/target.ts";
import { startModel } from "../../support/scripted-model.mjs";

export const APIS = ["openai", "responses", "anthropic", "google", "ollama"];
export const KEY = "a-key-of-no-known-form";
export const ACT = {
  name: "act",
  description: "Run a command",
  parameters: { type: "object", properties: { cmd: { type: "string" } }, required: ["cmd"] },
};
export const GOAL = { role: "user", text: "Fix it" };

export const request = (...messages) => ({
  system: "Be brief.",
  messages: [GOAL, ...messages],
  tools: [ACT],
});

/** A model at `url`, whose delays are noted and not waited for. `openai` speaks chat completions. */
export function modelAt(wire, url, { name = "small:9b", entry = {}, env = {}, pacing = {} } = {}) {
  const delays = [];
  const api = wire === "responses" ? "openai" : wire;
  const baseUrl = url + ({ openai: "/v1", responses: "/v1/responses" }[wire] ?? "");
  const model = openModel(`${api}/${api === "google" ? "" : "org/"}${name}`, {
    endpoints: { [api]: { api, baseUrl, apiKeyEnv: "THE_KEY", ...entry } },
    env: { THE_KEY: KEY, ...env },
    pacing: { sleep: async (delayMs) => void delays.push(delayMs), ...pacing },
  });
  return { model, delays };
}

export async function scripted(api, replies, options) {
  const server = await startModel(replies, [], { scriptsChores: true });
  onTestFinished(server.close);
  return { ...server, ...modelAt(api, server.url, options) };
}

/** A server whose answers are exact text, or functions of the response and the request's body. The last is repeated. */
export async function serve(...answers) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const body = JSON.parse(Buffer.concat(await incoming.toArray()).toString());
    const answer = answers[requests.length] ?? answers.at(-1);
    requests.push({ url: incoming.url, headers: incoming.headers, body });
    if (typeof answer === "string") response.end(answer);
    else answer(response, body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests, server };
}

export async function served(api, ...answers) {
  const server = await serve(...answers);
  return { ...server, ...modelAt(api, server.url) };
}

export const events = (...values) =>
  values.map((value) => `data: ${typeof value === "string" ? value : JSON.stringify(value)}\n\n`).join("");

export const chunks = (...deltas) => events(...deltas.map((delta) => ({ choices: [{ delta }] })), "[DONE]");

/** What a model of this API makes of these bytes. It makes one attempt, and needs no server. */
export async function read(wire, ...pieces) {
  const api = wire === "responses" ? "openai" : wire;
  const baseUrl = `http://127.0.0.1/${wire}`;
  const target = findTarget(`${api}/x`, { [api]: { api, baseUrl } }, {});
  const adjustments = new Set();
  const post = () => readEvents(pieces.map((piece) => Buffer.from(piece)));
  return apiOf(target, adjustments)({ target, request: request(), adjustments, post });
}

/** A reply as it comes back from the record, and the results of its calls. */
export const answered = (reply) => [
  { role: "assistant", ...JSON.parse(JSON.stringify(reply)) },
  ...reply.calls.map(({ id }, n) => ({ role: "tool", callId: id, text: `ran ${n}`, isError: false })),
];

export const status = (code, body, headers) => (response) =>
  response.writeHead(code, headers).end(typeof body === "string" ? body : JSON.stringify(body));
