import { expect, test } from "vitest";
import { ACT, request, scripted } from "./serving.ts";

test("a request has the documented form, sets the context's size and forbids silent truncation", async () => {
  const { model, requests } = await scripted("ollama", [], {
    entry: { contextTokens: 8192, maxOutputTokens: 512 },
  });
  const calls = [{ id: "c1", name: "act", arguments: '{"cmd":"ls"}' }];

  await model.complete(
    request(
      { role: "assistant", text: "", calls },
      { role: "tool", callId: "c1", text: "a", isError: false },
    ),
  );

  expect(model.contextTokens).toBe(8192);
  expect(requests[0].body).toEqual({
    model: "org/small:9b",
    messages: [
      { role: "system", content: "Be brief." },
      { role: "user", content: "Fix it" },
      {
        role: "assistant",
        content: "",
        tool_calls: [{ id: "c1", function: { name: "act", arguments: { cmd: "ls" } } }],
      },
      { role: "tool", content: "a", tool_name: "act", tool_call_id: "c1" },
    ],
    tools: [{ type: "function", function: ACT }],
    options: { num_ctx: 8192, num_predict: 512 },
    truncate: false,
    shift: false,
    stream: true,
  });
});
