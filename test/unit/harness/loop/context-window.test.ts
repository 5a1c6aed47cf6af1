import fc from "fast-check";
import { expect, test } from "vitest";
import { ContextWindow } from "../../../../src/harness/loop/context-window.ts";

const TOKENS = 4000;
const step = fc.record({
  output: fc.nat(1500),
  stdin: fc.nat(600),
  kind: fc.constantFrom("call", "call", "second call", "nudge"),
  userSpeaks: fc.nat(20).map((roll) => roll === 0),
});

/** The conversation before each reply of a session with these steps. */
function conversations(steps) {
  const window = new ContextWindow(TOKENS, () => "");
  const past = { turns: [], messages: [{ kind: "prompt", text: "goal", afterStep: 0 }] };
  return steps.map(({ output, stdin, kind, userSpeaks }, index) => {
    for (let call = 0; call < (kind === "second call" ? 2 : 1); call++) {
      const number = past.turns.length + 1;
      const isNudge = kind === "nudge";
      past.turns.push({
        step: number,
        reply: index + 1,
        eventType: isNudge ? "nudge" : "ok",
        toolCmd: isNudge ? null : "bash x",
        toolStdin: isNudge ? null : "i".repeat(stdin),
        output: `${"o".repeat(output)} end ${number}`,
        text: "",
        replay: isNudge ? {} : { callId: `call ${number}` },
      });
    }
    if (userSpeaks)
      past.messages.push({ kind: "correction", text: `said ${index}`, afterStep: past.turns.length });
    return {
      sent: window.fit("system", past),
      last: past.turns.at(-1),
      said: past.messages.map(({ text }) => text),
    };
  });
}

test("a conversation always fits, pairs calls with results, and keeps the user's words and the last result", () => {
  fc.assert(
    fc.property(fc.array(step, { minLength: 40, maxLength: 120 }), (steps) => {
      for (const { sent, last, said } of conversations(steps)) {
        expect(JSON.stringify(sent).length * 0.3).toBeLessThan(TOKENS);
        const calls = sent.flatMap(({ calls = [] }) => calls.map(({ id }) => id));
        expect(sent.flatMap(({ callId }) => callId ?? [])).toEqual(calls);
        const texts = sent.map(({ text }) => text);
        expect(texts.filter((text) => said.includes(text))).toEqual(said);
        expect(texts).toContain(last.output);
      }
    }),
    { seed: 5, numRuns: 15 },
  );
});

test("most requests begin with the one before, so that a provider's cache holds", () => {
  const all = conversations(Array(30).fill({ output: 600, stdin: 0, kind: "call" })).map(({ sent }) =>
    JSON.stringify(sent).slice(0, -1),
  );
  const rewritten = all.filter((each, index) => index > 0 && !each.startsWith(all[index - 1]));
  expect(rewritten.length).toBeGreaterThan(0);
  expect(rewritten.length).toBeLessThan(8);
});
