import { eventsIn, readLines } from "../core/server-sent-events.ts";
import { endedEarly, Failure, failureOfAnswer } from "./failure.ts";
import { isObject, parseJson } from "./json.ts";

/** The last event of a chat completion, and the only one that is not JSON. */
export const DONE = "[DONE]";
const LAST_TYPES: unknown[] = ["message_stop", "response.completed", "response.incomplete"];
const MAX_ANSWER_MB = 128;

/**
 * The values in an answer, up to the one that ends a reply: a server may keep the stream open. A value that
 * reports an error is thrown.
 */
export async function readEvents(body: AsyncIterable<Uint8Array>): Promise<unknown[]> {
  const events: unknown[] = [];
  for await (const event of valuesIn(readLines(withinLimit(body)))) {
    const [first] = [event].flat();
    const fields = isObject(first) ? first : {};
    if (fields.error || fields.object === "error" || fields.type === "error") throw failureOfAnswer(fields);
    if (fields.type === "response.failed") throw failureOfAnswer(fields.response ?? fields);
    events.push(event);
    if (event === DONE || fields.done === true || LAST_TYPES.includes(fields.type)) break;
  }
  return events;
}

/** Server-sent events, lines of JSON, or one whole document. The first line says which, as servers mislabel them. */
async function* valuesIn(rest: AsyncGenerator<string>): AsyncGenerator<unknown> {
  let first = "";
  while (first === "") {
    const { done, value } = await rest.next();
    if (done) return;
    first = value.trim();
  }
  if (first.startsWith("<")) throw new Failure("wrongAddress", "the answer is a web page");
  const lines = linesFrom(first, rest);
  yield* /^[{[]/.test(first) ? documentsIn(lines) : dataIn(lines);
}

async function* withinLimit(body: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  let bytes = 0;
  for await (const chunk of body) {
    bytes += chunk.length;
    if (bytes > MAX_ANSWER_MB * 1024 * 1024)
      throw new Failure("rejected", `the answer is over the limit of ${MAX_ANSWER_MB} MB`);
    yield chunk;
  }
}

async function* linesFrom(first: string, rest: AsyncIterable<string>): AsyncGenerator<string> {
  yield first;
  yield* rest;
  // Some servers leave out the blank line after their last event.
  yield "";
}

async function* dataIn(lines: AsyncIterable<string>): AsyncGenerator<unknown> {
  for await (const data of eventsIn(lines)) {
    const text = data.trim();
    if (text === "") continue;
    const event = text === DONE ? DONE : parseJson(text);
    if (event === undefined) throw endedEarly();
    yield event;
  }
}

async function* documentsIn(lines: AsyncIterable<string>): AsyncGenerator<unknown> {
  let text = "";
  let depth = 0;
  for await (const line of lines) {
    text += line;
    depth += bracketsLeftOpen(line);
    if (depth > 0 || text.trim() === "") continue;
    const document = parseJson(text);
    if (document === undefined) return;
    text = "";
    yield document;
  }
}

/**
 * How many brackets a line leaves open; no JSON string runs over a line. Counting saves parsing a long
 * document anew at each line.
 */
function bracketsLeftOpen(line: string): number {
  let open = 0;
  let isQuoted = false;
  for (let index = 0; index < line.length; index++) {
    const character = line[index];
    if (character === "\\") index++;
    else if (character === '"') isQuoted = !isQuoted;
    else if (!isQuoted && (character === "{" || character === "[")) open++;
    else if (!isQuoted && (character === "}" || character === "]")) open--;
  }
  return open;
}
