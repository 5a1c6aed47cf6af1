import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { readEvent } from "../../../../src/shim/hooks/event.ts";

function requestOf(text) {
  const [bytes, size] = [Buffer.from(text), 65_536];
  const starts = Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) => index * size);
  return Readable.from(starts.map((start) => bytes.subarray(start, start + size)));
}

test("a huge file to write arrives whole, and other work runs meanwhile", async () => {
  const event = { tool_name: "Write", tool_input: { content: 'said "é"\n'.repeat(200_000) } };
  let ranMeanwhile = false;
  setImmediate(() => {
    ranMeanwhile = true;
  });
  expect(await readEvent(requestOf(JSON.stringify(event)))).toEqual(event);
  expect(ranMeanwhile).toBe(true);
});

test("damage in the middle of a huge field is refused when that field is read, without being quoted", async () => {
  const half = "x".repeat(1e6);
  const event = await readEvent(requestOf(`{"name": "Write", "content": "${half}\\secret${half}"}`));
  expect(event.name).toBe("Write");
  expect(() => event.content).toThrow(/^an event is not JSON$/);
});

test.each(["", '{"secret', `{"input": ${"[".repeat(300)}${"]".repeat(300)}}`])(
  "what is no event is refused (%#)",
  (text) => expect(readEvent(requestOf(text))).rejects.toThrow(/^an event is not JSON$/),
);

test("a huge result is never parsed whole", async () => {
  const { tool_response } = await readEvent(
    requestOf(JSON.stringify({ tool_response: `first${".".repeat(1e6)}last` })),
  );
  expect(tool_response).toMatch(/^first\.+\[… \d+ characters cut …\]\.+last$/);
});

test.each([["echo"], [null], [[1]]])("an event need not be an object: %j", async (event) => {
  expect(await readEvent(requestOf(JSON.stringify(event)))).toEqual(event);
});
