import { describe, expect, onTestFinished, test, vi } from "vitest";
import { ModelError } from "../../../src/model/model.ts";
import {
  call,
  cutOff,
  dropped,
  gate,
  httpError,
  rawCall,
  say,
  think,
  tokens,
  wordsKept,
} from "../../support/scripted-model.mjs";
import { APIS, answered, GOAL, KEY, request, scripted } from "./serving.ts";

describe.each(APIS)("%s", (api) => {
  test("a reply has its reasoning, text, calls and counts, and goes back with its results", async () => {
    const text = "Módulo 模块 🙂, in more than one piece";
    const blocks = [think("Hmm"), say(text), call("act", { cmd: "a" }), call("act", { cmd: "b" })];
    const { model, requests } = await scripted(api, [[...blocks, tokens(1200, 34), wordsKept()]]);

    const reply = await model.complete(request());
    await model.complete(request(...answered(reply)));

    expect(reply).toMatchObject({
      text,
      thinking: "Hmm",
      inputTokens: 1200,
      outputTokens: 34,
      isCutOff: false,
    });
    expect(reply.calls.map((each) => `${each.name} ${each.arguments}`)).toEqual([
      'act {"cmd":"a"}',
      'act {"cmd":"b"}',
    ]);
    expect(requests[1].news).toBe("ran 0\nran 1");
    expect(requests[1].raw).toContain("Hmm");
  });

  // Gemini sends no part of a call.
  test.skipIf(api === "google")(
    "arguments that were cut off are given as written, and go back as an object",
    async () => {
      const { model, requests } = await scripted(api, [[rawCall("act", '{"cmd": "ba'), cutOff()]]);

      const reply = await model.complete(request());
      const result = { role: "tool", callId: reply.calls[0].id, text: "", isError: true };
      await model.complete(request({ role: "assistant", ...reply }, result));

      expect(reply).toMatchObject({ calls: [{ arguments: '{"cmd": "ba' }], isCutOff: true });
      expect(requests[1].raw.replaceAll("\\", "")).toContain('{"unparsed":"{"cmd": "ba"}');
      expect(requests[1].news).toBe("(no output)");
    },
  );

  test("a request with no tools and no system text sends neither", async () => {
    const { model, requests } = await scripted(api, [[say("Four")]]);

    const reply = await model.complete({ system: "", messages: [GOAL], tools: [] });

    expect(reply).toMatchObject({ text: "Four", calls: [] });
    expect(requests[0].raw).not.toMatch(/"(tools|system)"/);
  });

  test("empty messages, user messages in a row and half characters do not reach the server", async () => {
    const { model, requests } = await scripted(api, []);

    await model.complete(
      request({ role: "assistant", text: " ", calls: [] }, { role: "user", text: "🙂 \ud83d" }),
    );

    expect(requests[0].raw.match(/"role":"(user|assistant|model)"/g)).toEqual(['"role":"user"']);
    expect(requests[0].news).toContain("Fix it\n\n🙂 \ufffd");
  });

  test("rate limits, overloads and a dropped stream are retried with the same bytes, and leave no trace", async () => {
    const errors = [429, 408, 500, 503, 529].map((code) => [httpError(code)]);
    const { model, requests } = await scripted(api, [
      ...errors,
      [say("Lost ".repeat(40)), dropped()],
      [say("Whole")],
    ]);
    const reasons = [];

    const reply = await model.complete(request(), { onRetry: (why) => reasons.push(why) });

    expect(reply.text).toBe("Whole");
    expect(new Set(requests.map(({ raw }) => raw)).size).toBe(1);
    expect(reasons).toHaveLength(6);
    expect(reasons[0]).toBe("HTTP 429: Scripted error");
  });

  test("a bad key fails at once, and its variable is named in its place", async () => {
    const { model, requests } = await scripted(api, [[httpError(401, `Wrong: ${KEY}\u001b[2J`)]]);

    const error = await model.complete(request()).catch((thrown) => thrown);

    expect(error).toBeInstanceOf(ModelError);
    expect(error.message).toContain("HTTP 401: Wrong: [REDACTED] [2J. Set THE_KEY to a key");
    expect(requests).toHaveLength(1);
  });

  test("with no key of its own, it gets none from this process's environment, and nothing is printed", async () => {
    const variables = ["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"];
    for (const variable of variables) vi.stubEnv(variable, KEY);
    const spies = [
      vi.spyOn(console, "warn"),
      vi.spyOn(process, "emitWarning"),
      vi.spyOn(globalThis, "fetch"),
    ];
    onTestFinished(() => void vi.unstubAllEnvs().restoreAllMocks());
    const { model, requests } = await scripted(api, [], { env: { THE_KEY: "" } });

    await model.complete(request());

    expect(Object.keys(requests[0].headers).join()).not.toMatch(/authorization|key/);
    expect(spies.flatMap((spy) => spy.mock.calls)).toEqual([]);
  });

  test.each(APIS)(
    "it goes on from a reply of %s's, with its reasoning only if that is its own",
    async (other) => {
      const first = await scripted(other, [[think("Hmm"), call("act", { cmd: "a" })]]);
      const { model, requests } = await scripted(api, []);

      await model.complete(request(...answered(await first.model.complete(request()))));

      expect(requests[0].news).toBe("ran 0");
      expect(requests[0].raw.includes("Hmm")).toBe(other === api);
    },
  );

  test("an abort ends the request with its reason", async () => {
    const slow = gate();
    const { model } = await scripted(api, [slow.before()]);
    const controller = new AbortController();

    const reply = model.complete(request(), { signal: controller.signal });
    await slow.reached;
    controller.abort("stopped");

    await expect(reply).rejects.toBe("stopped");
  });
});
