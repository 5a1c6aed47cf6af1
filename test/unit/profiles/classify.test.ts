import { expect, test } from "vitest";
import { classify, unguardedAgentIn } from "../../../src/profiles/classify.ts";

function split(line) {
  const [file, ...args] = line.split(" ");
  const command = classify({ file, args })?.command;
  return (
    command && `${[command.launcher.file, ...command.launcher.args].join(" ")} | ${command.args.join(" ")}`
  );
}

test.each([
  ["claude -p hi", "claude | -p hi"],
  ["/opt/bin/claude -c", "/opt/bin/claude | -c"],
  ["/home/me/.local/share/claude/versions/2.1.358 -c", "/home/me/.local/share/claude/versions/2.1.358 | -c"],
  ["npx -y @anthropic-ai/claude-code@latest -p hi", "npx -y @anthropic-ai/claude-code@latest | -p hi"],
  ["npx -p @anthropic-ai/claude-code claude -p hi", "npx -p @anthropic-ai/claude-code claude | -p hi"],
  ["npm exec claude -- -p hi", "npm exec claude -- | -p hi"],
  ["npm exec -- claude -p hi", "npm exec -- claude | -p hi"],
  ["pnpm dlx @anthropic-ai/claude-code -c", "pnpm dlx @anthropic-ai/claude-code | -c"],
  ["nice -n 5 timeout -k 1 10m claude -c", "nice -n 5 timeout -k 1 10m claude | -c"],
  ["env A=1 claude -c", "env A=1 claude | -c"],
  ["env -u A B=2 npx claude -c", "env -u A B=2 npx claude | -c"],
  [
    "node node_modules/@anthropic-ai/claude-code/cli-wrapper.cjs -c",
    "node node_modules/@anthropic-ai/claude-code/cli-wrapper.cjs | -c",
  ],
])("%s is Claude Code, with its own arguments told from its launcher's", (line, expected) => {
  expect(split(line)).toBe(expected);
});

test.each([
  "claudette",
  "echo claude",
  "npx prettier claude",
  "npm install @anthropic-ai/claude-code",
  "npx @anthropic-ai/claude-code-router",
  "npx",
  "constructor x",
])("%s is generic", (line) => {
  expect(split(line)).toBeUndefined();
});

test.each([
  ["aider --model x", "aider"],
  ["/opt/bin/cursor-agent", "cursor-agent"],
  ["/home/me/.local/share/cursor-agent/versions/1.2/index", "cursor-agent"],
  ["npx -y @sourcegraph/amp@latest", "amp"],
  ["uvx --from aider-chat aider", "aider"],
  ["pipx run aider-chat", "aider"],
  ["python3 -m aider", "aider"],
  ["env A=1 goose session", "goose"],
  ["aider --version", undefined],
  ["echo aider", undefined],
  ["npm install cline", undefined],
  ["python3 -m pytest", undefined],
])("the agent with no guard in `%s` is %s", (line, expected) => {
  const [file, ...args] = line.split(" ");
  expect(unguardedAgentIn({ file, args })).toBe(expected);
});
