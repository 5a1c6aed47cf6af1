import { request } from "undici";
import { expect, onTestFinished, test } from "vitest";
import { serveHooks } from "../../../../src/shim/hooks/endpoint.ts";

async function serve(handler) {
  const endpoint = await serveHooks(handler, { warn: () => {} });
  onTestFinished(endpoint.close);
  return async (options) => {
    const { statusCode, body } = await request(endpoint.url, {
      method: "POST",
      headers: endpoint.headers,
      body: "{}",
      ...options,
    });
    return [statusCode, await body.text()];
  };
}

test("only a request with the launch's token reaches the handler", async () => {
  const events = [];
  const post = await serve(async (event) => ({ seen: events.push(event) }));
  expect(await post({ headers: {} })).toEqual([401, ""]);
  expect(await post({ headers: { authorization: "Bearer guess" } })).toEqual([401, ""]);
  expect(await post()).toEqual([200, '{"seen":1}']);
});

test("a malformed event or a failing handler is an error, which a guard hook takes as a block", async () => {
  const post = await serve(() => Promise.reject(new Error("no verdict")));
  expect([await post({ body: "{" }), await post()]).toEqual([
    [500, ""],
    [500, ""],
  ]);
});

test("the handler learns that the agent has stopped waiting", async () => {
  const caller = new AbortController();
  let aborted = false;
  const post = await serve((_event, signal) => {
    signal.onabort = () => {
      aborted = true;
    };
    caller.abort();
    return new Promise(() => {});
  });
  await expect(post({ signal: caller.signal })).rejects.toThrow();
  await expect.poll(() => aborted).toBe(true);
});
