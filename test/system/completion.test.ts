import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { answerFor } from "../../src/cli/completion/answer.ts";
import { createProgram } from "../../src/cli/program.ts";
import { PROFILES } from "../../src/profiles/agents.ts";
import { newSandbox } from "../support/acting.ts";
import { isInstalled } from "../support/programs.ts";
import { openTerminal } from "../support/terminal.ts";

const program = await createProgram();
const NAMES = { worktrees: async () => ["spike"], work: async () => ["login"] };
const answer = async (line) =>
  (await answerFor(program, line.split(" "), NAMES)).map((each) => each.split("\t")[0]);

test.each([
  ["team token ", ["words", "add", "scope", "list", "revoke", "help"]],
  ["help master ", ["words", "start", "status", "stop", "run", "help"]],
  ["master run --", ["words", "--help"]],
  ["jobs -", ["words", "--json", "--all", "--help"]],
  ["wrap --on-conflict ", ["words", "wait", "replan", "fail"]],
  ["wrap --profile=c", ["words", ...PROFILES.map(({ name }) => name), "generic"]],
  ["feedback -n 3 1a2b ", ["words", "helped", "hurt", "unknown"]],
  ["wrap --plan ", ["words"]],
  ["allow ", ["words", "login"]],
  ["thread show l", ["words", "login"]],
  ["sync --with ", ["words", "login"]],
  ["worktree path ", ["words", "spike"]],
  ["nonsense ", ["words"]],
  ["wrap --plan-file ", ["files"]],
  ["pipeline --headless ", ["files"]],
  ["pipeline report.yaml ", ["words"]],
  ["concepts add billing a.ts ", ["files"]],
  ["wrap cl", ["command 2"]],
  ["wrap --plan status --no-network git --", ["command 5"]],
  ["wrap --sandbox=read-only -- git commit ", ["command 4"]],
])("`tether %s` and Tab offers %j", async (line, expected) => {
  expect(await answer(line)).toEqual(expected);
});

test("hidden commands are not offered", async () => {
  expect(await answer("")).toContain("run");
  expect((await answer("")).filter((word) => word.includes("-"))).toEqual(["shell-init"]);
});

const lastLineOf = (terminal) => terminal.screen().split("\n").at(-1);

async function expectCompletions(terminal) {
  for (const [typed, completed] of [
    ["thread che", "thread checkpoint"],
    ["run --model ollama/qwen3.5:9b --sandbox=re", "run --model ollama/qwen3.5:9b --sandbox=read-only"],
    ["wrap --plan-file my", "wrap --plan-file my\\ plan.json"],
    ['wrap --plan "a: $(touch b)" openco', 'wrap --plan "a: $(touch b)" opencode'],
    ["wrap cat my", "wrap cat my\\ plan.json"],
  ]) {
    terminal.press(`\x15tether ${typed}\t`);
    await expect.poll(() => lastLineOf(terminal)).toBe(`$ tether ${completed}`);
  }
}

test("Tab completes in a real bash, and leaves no file behind", async () => {
  const sandbox = newSandbox({ files: { "my plan.json": "{}" } });
  const files = () => readdirSync(sandbox.root, { recursive: true });
  const before = files();
  const terminal = openTerminal(sandbox, ["bash", "--norc"], { env: { PS1: "$ ", HISTFILE: "" } });
  terminal.press('eval "$(tether completion bash)"; echo "loaded $?"\r');
  await terminal.shows("loaded 0\n$");

  await expectCompletions(terminal);
  terminal.press("\x15tether allow my\t!");
  await expect.poll(() => lastLineOf(terminal)).toBe("$ tether allow my!");
  expect(files()).toEqual(before);
});

const OTHER_SHELLS = [
  ["zsh", ["-f"], `PS1='$ '; autoload compinit; compinit -u -D; eval "$(tether completion zsh)"`],
  [
    "fish",
    ["--no-config"],
    "function fish_prompt; echo '$ '; end; set fish_autosuggestion_enabled 0; tether completion fish | source",
  ],
];

test.each(OTHER_SHELLS.filter(([shell]) => isInstalled(shell)))(
  "Tab completes in a real %s",
  async (shell, flags, setUp) => {
    const sandbox = newSandbox({ files: { "my plan.json": "{}" } });
    const terminal = openTerminal(sandbox, [shell, ...flags]);
    terminal.press(`${setUp}; echo "loaded $status"\r`);
    await terminal.shows("loaded 0\n$");

    await expectCompletions(terminal);
    expect(readdirSync(sandbox.repo)).not.toContain("b");
  },
);
