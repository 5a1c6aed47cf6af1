import { expect, test } from "vitest";
import { ACT, answered, events, KEY, modelAt, request, serve, status } from "./serving.ts";

const calling = (cmd) => ({ functionCall: { name: "act", args: { cmd } } });
const PARTS = [{ text: "Looking" }, { ...calling("a"), thoughtSignature: "sig" }, calling("b")];
const ANSWER = events({
  candidates: [{ content: { role: "model", parts: PARTS }, finishReason: "STOP" }],
  usageMetadata: {
    promptTokenCount: 100,
    cachedContentTokenCount: 60,
    candidatesTokenCount: 10,
    thoughtsTokenCount: 20,
  },
});

async function gemini(...answers) {
  const { url, requests } = await serve(...answers);
  return { requests, ...modelAt("google", url, { name: "gemini-3-pro" }) };
}

test("a reply counts its thoughts, and goes back with its signature and all its results in one turn", async () => {
  const { model, requests } = await gemini(ANSWER);

  const reply = await model.complete(request());
  await model.complete(request(...answered(reply)));

  expect(reply).toMatchObject({ text: "Looking", inputTokens: 100, outputTokens: 30 });
  expect(requests[1]).toMatchObject({
    url: "/v1beta/models/gemini-3-pro:streamGenerateContent?alt=sse",
    headers: { "x-goog-api-key": KEY },
    body: {
      systemInstruction: { parts: [{ text: "Be brief." }] },
      contents: [
        { role: "user", parts: [{ text: "Fix it" }] },
        { role: "model", parts: PARTS },
        {
          role: "user",
          parts: [0, 1].map((n) => ({
            functionResponse: { name: "act", response: { content: `ran ${n}` } },
          })),
        },
      ],
      tools: [{ functionDeclarations: [{ name: ACT.name, description: ACT.description }] }],
    },
  });
});

test("a signature that no longer holds is replaced with the one that skips the check", async () => {
  const error = { code: 400, message: "Corrupted thought signature.", status: "INVALID_ARGUMENT" };
  const { model, requests } = await gemini(ANSWER, status(400, { error }), ANSWER);

  await model.complete(request(...answered(await model.complete(request()))));

  expect(requests[2].body.contents[1].parts[1].thoughtSignature).toBe("skip_thought_signature_validator");
});
