import { cachedDataVersionTag } from "node:v8";
import { expect, test } from "vitest";
import { compileIfBig } from "../../../src/registry/parsing/big-grammars.ts";
import { withLateOptimizing } from "../../../src/registry/parsing/late-optimizing.ts";

test("bytecode is as valid after a parser has loaded, or failed to, as it was before", async () => {
  const before = cachedDataVersionTag();
  expect(await withLateOptimizing(async () => "loaded")).toBe("loaded");
  expect(cachedDataVersionTag()).toBe(before);
  await expect(withLateOptimizing(() => Promise.reject(new Error("damaged")))).rejects.toThrow("damaged");
  expect(cachedDataVersionTag()).toBe(before);
});

test("a big grammar is compiled once, and leaves bytecode valid too", () => {
  const before = cachedDataVersionTag();
  const compiled = compileIfBig("bash");
  expect(compiled).toBeInstanceOf(WebAssembly.Module);
  expect(compileIfBig("bash")).toBe(compiled);
  expect(cachedDataVersionTag()).toBe(before);
});
