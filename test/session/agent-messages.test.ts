import { countTokens } from "gpt-tokenizer";
import { expect, test } from "vitest";
import { describeNews, PLAN_REQUEST } from "../../src/session/agent-messages.ts";

test("the request for a plan is under 120 tokens", () => {
  expect(countTokens(PLAN_REQUEST)).toBeLessThan(120);
});

test("handoffs keep within a budget, however much was done", () => {
  const changedFiles = Array.from({ length: 5000 }, (_, index) => `src/file-${index}.js`);
  const handoff = {
    summary: "word ".repeat(10_000),
    branch: "main",
    worktree: "/w",
    ending: "finished",
    changedFiles,
  };
  const text = describeNews(Array(20).fill(handoff), [], "/w");
  expect(text).toContain("and 4988 more");
  expect(countTokens(text)).toBeLessThan(600);
});
