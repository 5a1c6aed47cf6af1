import { describe, expect, test } from "vitest";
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
import { APIS, GOAL, KEY, request, scripted } from "./serving.ts";

describe.each(APIS)("%s", (api) => {
  test("a reply has its reasoning, text, calls and counts, and goes back with its results", async () => {
    const text = "Módulo 模块 🙂, in more than one piece";
    const blocks = [think("Hmm"), say(text), call("act", { cmd: "a" }), call("act", { cmd: "b" })];
    const { model, requests } = await scripted(api, [[...blocks, tokens(1200, 34), wordsKept()]]);

    const reply = await model.complete(request());
    const results = reply.calls.map(({ id }, n) => ({
      role: "tool",
      callId: id,
      text: `ran ${n}`,
      isError: false,
    }));
    await model.complete(request({ role: "assistant", ...reply }, ...results));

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
    expect(requests[0].body.model).toBe("org/small:9b");
    expect(requests[1].news).toBe("ran 0\nran 1");
    expect(requests[1].raw).toContain("Hmm");
  });

  test("arguments that were cut off are given as written, and go back as an object", async () => {
    const { model, requests } = await scripted(api, [[rawCall("act", '{"cmd": "ba'), cutOff()]]);

    const reply = await model.complete(request());
    const result = { role: "tool", callId: reply.calls[0].id, text: "", isError: true };
    await model.complete(request({ role: "assistant", ...reply }, result));

    expect(reply).toMatchObject({ calls: [{ arguments: '{"cmd": "ba' }], isCutOff: true });
    const { content, tool_calls } = requests[1].body.messages.at(-2);
    const sent = tool_calls?.[0].function.arguments ?? content[0].input;
    expect(api === "openai" ? JSON.parse(sent) : sent).toEqual({ unparsed: '{"cmd": "ba' });
    expect(requests[1].news).toBe("(no output)");
  });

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

    expect(requests[0].body.messages.filter(({ role }) => role !== "system")).toHaveLength(1);
    expect(requests[0].news).toBe("Fix it\n\n🙂 \ufffd");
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
