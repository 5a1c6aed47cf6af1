import fs from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { JsonlTail, MAX_LINE_BYTES } from "../../../../src/profiles/kit/jsonl-tail.ts";
import { newSandbox } from "../../../support/acting.ts";
import { runs } from "../../../support/fuzzing.ts";

function tailOf(path) {
  const [records, logged] = [[], []];
  const note = (_facts, message) => logged.push(message);
  const tail = new JsonlTail({
    path,
    offset: 0,
    onRecord: (record) => records.push(record),
    log: { warn: note, info: note },
  });
  onTestFinished(() => tail.close());
  const append = (bytes) => {
    fs.mkdirSync(dirname(path), { recursive: true });
    fs.appendFileSync(path, bytes);
  };
  return { tail, records, logged, append };
}
const scratchFile = () => newSandbox({ git: false }).path("made/later/log.jsonl");

test("a record cut inside a character, after a malformed line and holding U+2028, arrives once and intact", async () => {
  const { tail, records, logged, append } = tailOf(scratchFile());
  const bytes = Buffer.from('{"broken\n\n{"text": "до\u2028после"}\r\n');
  const insideACharacter = bytes.indexOf("д") + 1;
  append(bytes.subarray(0, insideACharacter));
  await tail.catchUp();
  expect(records).toEqual([]);
  append(bytes.subarray(insideACharacter));
  await Promise.all([tail.catchUp(), tail.catchUp()]);
  expect(records).toEqual([{ text: "до\u2028после" }]);
  expect(logged).toEqual(["skipped a malformed transcript line"]);
});

test("a file in a folder that is made later is followed by the watcher alone", async () => {
  const { tail, records, append } = tailOf(scratchFile());
  const noPolling = vi.spyOn(globalThis, "setInterval").mockReturnValue(undefined);
  tail.follow();
  noPolling.mockRestore();
  await sleep(300);
  for (const number of [1, 2, 3]) {
    append(`${number}\n`);
    await expect.poll(() => records.at(-1)).toBe(number);
    await sleep(100);
  }
  expect(records).toEqual([1, 2, 3]);
});

test("the end of a burst is not missed", async () => {
  const { tail, records, append } = tailOf(scratchFile());
  tail.follow();
  for (let number = 0; number < 100; number++) append(`${number}\n`);
  await expect.poll(() => records).toEqual([...Array(100).keys()]);
});

test("an oversized line is skipped, and the next is read", async () => {
  const { tail, records, append } = tailOf(scratchFile());
  append(`${JSON.stringify(Array(MAX_LINE_BYTES / 1024 + 1).fill("x".repeat(1024)))}\n1\n`);
  await tail.catchUp();
  expect(records).toEqual([1]);
});

test("a result of 10 MB arrives, without its middle", async () => {
  const { tail, records, append } = tailOf(scratchFile());
  append(`${JSON.stringify({ content: `first${".".repeat(10e6)}last`, is_error: true })}\n`);
  await tail.catchUp();
  expect(records).toMatchObject([{ is_error: true }]);
  expect(records[0].content).toMatch(/^first\.+\[… \d+ characters cut …\]\.+last$/);
  expect(records[0].content.length).toBeLessThan(1e6);
});

test("however the writes are cut, the records are the same", async () => {
  const folder = scratchFile();
  let run = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(fc.string({ unit: "grapheme" })), fc.array(fc.nat(20)), async (texts, cuts) => {
      const { tail, records, append } = tailOf(`${folder}/${run++}`);
      let rest = Buffer.from(texts.map((text) => `${JSON.stringify(text)}\n`).join(""));
      for (const length of [...cuts, rest.length]) {
        append(rest.subarray(0, length));
        rest = rest.subarray(length);
        await tail.catchUp();
      }
      expect(records).toEqual(texts);
    }),
    runs(100),
  );
});
