import { cachedDataVersionTag } from "node:v8";
import { expect, test } from "vitest";
import { withLateOptimizing } from "../../../src/registry/parsing/late-optimizing.ts";

test("bytecode is as valid after a parser has loaded, or failed to, as it was before", async () => {
  const before = cachedDataVersionTag();
  expect(await withLateOptimizing(async () => "loaded")).toBe("loaded");
  expect(cachedDataVersionTag()).toBe(before);
  await expect(withLateOptimizing(() => Promise.reject(new Error("damaged")))).rejects.toThrow("damaged");
  expect(cachedDataVersionTag()).toBe(before);
});
