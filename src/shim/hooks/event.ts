import type { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { AbridgedJson, END_BYTES } from "../../core/abridged-json.ts";
import { parseStrictJson } from "../../core/json.ts";
import { hasGap } from "../../core/text.ts";

/** The limit on an event, which carries a tool's whole input, such as a file to write. */
const MAX_EVENT_BYTES = 64 * 1024 * 1024;
/** Where Claude Code and Codex put a tool's result, of which only the ends are ever wanted. */
const RESULT = "tool_response";

/** Reads a hook's JSON from its request. A huge field is parsed whole only if it is read, as an edit is. */
export async function readEvent(request: Readable): Promise<unknown> {
  const abridged = new AbridgedJson();
  const chunks: Buffer[] = [];
  let bytes = 0;
  request.on("data", (chunk: Buffer) => {
    bytes += chunk.length;
    if (bytes > MAX_EVENT_BYTES) return;
    chunks.push(chunk);
    abridged.add(chunk);
    if (bytes < END_BYTES) return;
    // Node would hand over as many as 32 chunks before it looked at the keyboard.
    request.pause();
    setImmediate(() => request.resume());
  });
  await finished(request);
  if (bytes > MAX_EVENT_BYTES) throw new Error(`an event of ${bytes} bytes is over the limit`);

  const event = withoutQuoting(() => abridged.parse());
  if (!abridged.isCut) return event;
  const parseWhole = (): unknown => withoutQuoting(() => parseStrictJson(Buffer.concat(chunks).toString()));
  if (typeof event !== "object" || event === null) return parseWhole();
  let whole: unknown;
  for (const [name, value] of Object.entries(event)) {
    if (name === RESULT || !hasGap(JSON.stringify(value))) continue;
    const get = (): unknown => {
      whole ??= parseWhole();
      return (whole as Record<string, unknown>)[name];
    };
    Object.defineProperty(event, name, { get });
  }
  return event;
}

/** Parses, with an error of its own: the parser's message would quote the event into the log. */
function withoutQuoting(parse: () => unknown): unknown {
  try {
    const value = parse();
    if (value !== undefined) return value;
  } catch {}
  throw new Error("an event is not JSON");
}
