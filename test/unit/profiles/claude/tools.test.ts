import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { afterEach, expect, test, vi } from "vitest";
import { ClaudeArguments } from "../../../../src/profiles/claude/arguments.ts";
import { TOOLS } from "../../../../src/profiles/claude/tools.ts";
import { ClaudeUserSettings } from "../../../../src/profiles/claude/user-settings.ts";
import { newSandbox } from "../../../support/acting.ts";

afterEach(() => vi.unstubAllEnvs());

test.each([
  ["Read", "src/auth.js", "none"],
  ["Edit", "src/auth.js", "edit"],
  ["Skill", "", "change"],
  ["mcp__db__query", "", "change"],
  ["ToolOfTheFuture", "", "change"],
  ["Write", "config/plans/draft.md", "none"],
  ["Write", "config/projects/repo/memory/MEMORY.md", "none"],
  ["Write", "config/CLAUDE.md", "edit"],
  ["Write", "config/plans/run.sh", "edit"],
  ["Write", "config/plans/../../README.md", "edit"],
  ["Write", "config/plans/link.md", "edit"],
])("%s %s: %s", (tool, file_path, kind) => {
  const sandbox = newSandbox({ git: false });
  mkdirSync(sandbox.path("config/plans"), { recursive: true });
  symlinkSync(sandbox.path("not-there-yet.md"), sandbox.path("config/plans/link.md"));
  vi.stubEnv("CLAUDE_CONFIG_DIR", sandbox.path("config"));
  const user = new ClaudeUserSettings(new ClaudeArguments([]), sandbox.repo, sandbox.repo);
  expect(TOOLS.effectOf({ tool, input: { file_path }, cwd: sandbox.repo }, user).kind).toBe(kind);
});

test("every tool whose input has a command, by Claude Code's own list, is a shell", () => {
  const declarations = readFileSync("node_modules/@anthropic-ai/claude-code/sdk-tools.d.ts", "utf8");
  const tools = [...declarations.matchAll(/^export interface (\w+)Input \{$(.*?)^\}/gms)]
    .filter(([, , fields]) => /^ {2}command\??:/m.test(fields))
    .map(([, tool]) => tool);
  expect(tools).toContain("Bash");
  for (const tool of [...tools, "PowerShell"])
    expect(TOOLS.effectOf({ tool, input: { command: "ls" }, cwd: "/" }).kind, tool).toBe("shell");
});

test("a finished item of the to-do list can hold no plan", () => {
  const todos = [
    { content: "Old", status: "completed" },
    { content: "New", status: "pending" },
  ];
  const { items } = TOOLS.effectOf({ tool: "TodoWrite", input: { todos }, cwd: "/" });
  expect([items.includes("Old"), items.includes("New")]).toEqual([false, true]);
});
