import { afterAll, expect, test } from "vitest";
import { IndexCache } from "../../../src/registry/indexing/index-cache.ts";
import { Sandbox } from "../../support/sandbox.mjs";
import { silentLog } from "./registry-in.ts";

const sandbox = new Sandbox({ git: false });
afterAll(() => sandbox.close());

function using(file, extractor, use) {
  const cache = new IndexCache(sandbox.path(file), extractor, silentLog);
  const result = use(cache);
  cache.close();
  return result;
}

test("entries last until the extractor changes", () => {
  using("a.db", "1", (cache) => cache.put("key", Buffer.from("value")));
  expect(using("a.db", "1", (cache) => cache.get("key"))).toEqual(Buffer.from("value"));
  expect(using("a.db", "2", (cache) => cache.get("key"))).toBeUndefined();
});

test("it keeps a bounded number of entries beyond those in use", () => {
  const keys = Array.from({ length: 5000 }, (_, n) => `key ${n}`);
  const kept = using("b.db", "1", (cache) => {
    for (const key of keys) cache.put(key, Buffer.from("value"));
    cache.settle(100);
    return keys.filter((key) => cache.get(key));
  });
  expect(kept).toHaveLength(2200);
  expect(kept).toContain("key 4999");
});

test("a place that cannot be written is only a miss", () => {
  sandbox.write("file", "");
  expect(using("file/c.db", "1", (cache) => cache.get("key"))).toBeUndefined();
});
