import { expect, test, vi } from "vitest";
import { gemini } from "../../../../src/profiles/gemini/index.ts";

test.each([
  ["mcp add files node", true],
  ["-d extensions list", true],
  ["--list-sessions", true],
  ["--delete-session 2", true],
  ["-p mcp", false],
  ["--resume latest -i hooks", false],
  ["--acp", false],
])("`gemini %s` is housekeeping: %s", (line, expected) => {
  expect(gemini.isHousekeeping(line.split(" "))).toBe(expected);
});

test.each([
  ["-yp task", "", true],
  ["task", "", false],
  ["task", "true", true],
  ["-i task", "true", false],
])("at a terminal, `gemini %s` with CI=%s is headless: %s", (line, ci, expected) => {
  for (const name of ["CI", "GITHUB_ACTIONS"]) vi.stubEnv(name, ci);
  expect(gemini.isHeadless(line.split(" "), true)).toBe(expected);
});
