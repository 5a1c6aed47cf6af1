import { expect, onTestFinished, test, vi } from "vitest";
import { ParserThread } from "../../../src/registry/parsing/parser-thread.ts";
import { RecentOutlines } from "../../../src/registry/parsing/recent-outlines.ts";
import { compiledFile } from "../../../src/system/installation.ts";
import { silentLog } from "./registry-in.ts";

function recentOutlines() {
  const parser = new ParserThread(compiledFile("parser-worker.js"), silentLog);
  onTestFinished(() => parser.close());
  const parse = vi.spyOn(parser, "parse");
  const outlines = new RecentOutlines(parser);
  const symbolsIn = async (path, source) => (await outlines.of(path, source))?.map(({ symbol }) => symbol);
  return { parse, symbolsIn };
}

test("a version is parsed once, and another text or language afresh", async () => {
  const { parse, symbolsIn } = recentOutlines();
  const twice = [symbolsIn("a.js", "function one() {}"), symbolsIn("a.js", "function one() {}")];
  expect(await Promise.all(twice)).toEqual([["one"], ["one"]]);
  expect(parse).toHaveBeenCalledTimes(1);
  expect(await symbolsIn("a.js", "function two() {}")).toEqual(["two"]);
  expect(await symbolsIn("a.py", "function two() {}")).toEqual([]);
});

test("a failure of the parser is not kept", async () => {
  const { parse, symbolsIn } = recentOutlines();
  parse.mockResolvedValueOnce(undefined);
  expect(await symbolsIn("a.js", "function one() {}")).toBeUndefined();
  expect(await symbolsIn("a.js", "function one() {}")).toEqual(["one"]);
});
