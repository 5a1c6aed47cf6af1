import { afterEach, expect, test, vi } from "vitest";
import { ClaudeArguments } from "../../../../src/profiles/claude/arguments.ts";
import { effectOfSkill } from "../../../../src/profiles/claude/skills.ts";
import { ClaudeUserSettings } from "../../../../src/profiles/claude/user-settings.ts";
import { newSandbox } from "../../../support/acting.ts";
import { planCommand } from "../../../support/scripted-model.mjs";

afterEach(() => vi.unstubAllEnvs());

const TEXT = "---\ndescription: Tips\n---\nPrefer `const`, and say so!\n";
const OWN = ".claude/skills/tips/SKILL.md";

function effectWith(files, { name = "tips", args = "", flags = [] } = {}) {
  const sandbox = newSandbox({ git: false, files: {} });
  for (const [path, text] of Object.entries(files)) sandbox.write(path, text.replace("REPO", sandbox.repo));
  vi.stubEnv("CLAUDE_CONFIG_DIR", sandbox.path("config"));
  const user = new ClaudeUserSettings(new ClaudeArguments(flags), sandbox.repo, sandbox.repo);
  const { kind, command } = effectOfSkill(name, args, sandbox.path("src"), user);
  return command ?? kind;
}

test.each([
  ["the project's", { [OWN]: TEXT }],
  ["the user's", { "config/skills/tips/SKILL.md": TEXT }],
  ["a command", { ".claude/commands/git/tips.md": TEXT }, { name: "git:tips" }],
  [
    "one named in its front matter",
    { ".claude/skills/a/SKILL.md": "\uFEFF---\r\nname: 'tips'\r\n---\r\nHi" },
  ],
  ["an added folder's", { [`lib/${OWN}`]: TEXT }, { flags: ["--add-dir", "docs", "lib"] }],
  [
    "a plugin folder's",
    { "kit/skills/tips/SKILL.md": TEXT },
    { name: "kit:tips", flags: ["--plugin-dir=kit"] },
  ],
  [
    "an installed plugin's",
    {
      "config/plugins/installed_plugins.json": '{"plugins": {"kit@market": [{"installPath": "REPO/cache"}]}}',
      "cache/skills/tips/SKILL.md": TEXT,
    },
    { name: "kit:tips" },
  ],
  ["a bundled one", {}, { name: "claude-api" }],
])("a skill that is only text is a read: %s", (_name, files, options = {}) => {
  expect(effectWith(files, options)).toBe("none");
});

test("the commands in every file that may be the skill are judged as a shell's", () => {
  const files = { [OWN]: "Status: !`git status`", "config/skills/tips/SKILL.md": "```!\ngit stash\n```" };
  expect(effectWith(files)).toBe("git stash\n\ngit status");
  expect(effectWith({ ".claude/commands/init.md": "!`touch a`" }, { name: "init" })).toBe("touch a");
  expect(effectWith({ [OWN]: "Do $ARGUMENTS" }, { args: "!`touch a`" })).toBe("touch a");
});

test.each([
  ["is not found", {}],
  ["has hooks", { [OWN]: "---\nhooks:\n  Stop: []\n---\nHi" }],
  ["puts the model's arguments in a command", { [OWN]: "!`ls $ARGUMENTS`" }],
  ["prints a plan", { [OWN]: `\`\`\`!\n${planCommand({ summary: "Not mine" })}\n\`\`\`` }],
])("a skill that %s is a change", (_name, files) => {
  expect(effectWith(files)).toBe("change");
});
