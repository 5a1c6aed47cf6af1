// `tether shell-init` in the real shells. The agents here only say how they were started.
import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { guardDefinition } from "../../src/cli/shell-init/definitions.ts";
import { newSandbox } from "../support/acting.ts";
import { isInstalled } from "../support/programs.ts";
import { PROJECT } from "../support/sandbox.mjs";
import { openTerminal } from "../support/terminal.ts";

const BOURNE = {
  flagAlias: "alias codex='codex --own'",
  ownFunction: 'opencode() { KEY=1 command opencode "--own a" "$@"; }',
  status: "$?",
};
const SHELLS = {
  bash: {
    ...BOURNE,
    file: ".bashrc",
    load: 'eval "$(tether shell-init bash)"',
    completes: "complete -W --resume claude",
  },
  zsh: {
    ...BOURNE,
    file: ".zshrc",
    load: 'eval "$(tether shell-init zsh)"',
    completes: "autoload compinit; compinit -u -D; compdef '_values x --resume' claude",
  },
  fish: {
    file: ".config/fish/config.fish",
    load: "tether shell-init fish | source",
    flagAlias: BOURNE.flagAlias,
    ownFunction: 'function opencode; KEY=1 command opencode "--own a" $argv; end',
    completes: "complete -c claude -l resume",
    status: "$status",
  },
};

/** A sandbox whose `tether wrap` notes that it ran, and goes on to the command. */
function sandboxOfEchoes() {
  const sandbox = newSandbox({ git: false });
  const replace = (path, body) => {
    rmSync(path, { force: true });
    sandbox.write(path, `#!/bin/sh\n${body}\n`, 0o755);
  };
  const echo = `{ printf "[%s]" $WRAPS $KEY "$0" "$@"; echo; } | sed "s|${sandbox.bin}/||; s|$HOME/||" >> ~/runs; exit 7`;
  for (const name of ["claude", "codex", "opencode"]) replace(`${sandbox.bin}/${name}`, echo);
  replace(`${sandbox.home}/local/claude`, echo);
  const tether = `[ "$1" = wrap ] || exec ${PROJECT}/bin/tether.cjs "$@"\nshift; WRAPS=\${WRAPS}wrapped exec "$@"`;
  replace(`${sandbox.bin}/tether`, tether);
  // Or fish would start to read every manual page.
  sandbox.write(`${sandbox.home}/.local/share/fish/generated_completions/none`, "");
  return Object.assign(sandbox, { runs: () => sandbox.read(`${sandbox.home}/runs`)?.trimEnd().split("\n") });
}

describe.each(Object.keys(SHELLS).filter(isInstalled))("in %s", (shell) => {
  const { file, load, flagAlias, ownFunction, completes, status } = SHELLS[shell];

  test("an agent is wrapped once, with its arguments and status, until tether is gone", async () => {
    const sandbox = sandboxOfEchoes();
    const lines = [load, load, `claude -p 'a "b" $c' '' --`, `echo ${status}`, "command claude x"];
    const gone = [`rm ${sandbox.bin}/tether`, shell === "fish" ? "" : "hash -r", "claude y"];
    expect(await sandbox.start([shell, "-c", [...lines, ...gone].join("\n")]).ended).toMatchObject({
      code: 127,
      stdout: "7\n",
      stderr: expect.stringMatching(/^tether is not on the PATH.*command claude\n$/),
    });
    expect(sandbox.runs()).toEqual(['[wrapped][claude][-p][a "b" $c][][--]', "[claude][x]"]);
  });

  test("the user's aliases and functions are wrapped with their flags, even if they come after", async () => {
    const sandbox = sandboxOfEchoes();
    const ofInstaller = `alias claude="${sandbox.home}/local/claude --own"`;
    sandbox.write(
      `${sandbox.home}/${file}`,
      [flagAlias, ownFunction, completes, load, ofInstaller, ""].join("\n"),
    );
    const terminal = openTerminal(sandbox, [shell, "-i"]);
    await terminal.shows(/[#$%>]$/);
    terminal.press("codex 'b c'; opencode 'b c'; claude --res\t");
    await terminal.shows("claude --resume");
    terminal.press("\r");
    await expect
      .poll(sandbox.runs)
      .toEqual([
        "[wrapped][codex][--own][b c]",
        "[wrapped][1][opencode][--own a][b c]",
        "[wrapped][local/claude][--own][--resume]",
      ]);
  });
});

test.each([
  ["clear; KEY='a b' command claude -c", "clear; KEY='a b' command tether wrap claude -c"],
  ["npx -y @anthropic-ai/claude-code", "tether wrap npx -y @anthropic-ai/claude-code"],
  ['echo "x; /a/claude" && "$HOME/b/claude"', 'echo "x; /a/claude" && tether wrap "$HOME/b/claude"'],
  ["~/claude-at-work", expect.stringMatching(/^echo 'tether: .* is not guarded.*\n~\/claude-at-work$/)],
  ["KEY=1 claude", undefined],
])("the alias `%s` becomes %j", (text, expected) => {
  const lines = guardDefinition({ kind: "alias", name: "claude", text });
  expect(/\{\n(.*) "\$@"/s.exec(lines)?.[1]).toEqual(expected);
});

test("an alias is left alone if it has the name of an agent that is not installed", () => {
  expect(guardDefinition({ kind: "alias", name: "not-installed", text: "pip install" })).toBe("");
});

test("a missing or unknown shell prints nothing to evaluate", async () => {
  const sandbox = newSandbox({ git: false });
  expect(await sandbox.tether(["shell-init"])).toMatchObject({ code: 1, stdout: "" });
  expect(await sandbox.tether(["shell-init", "csh"])).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("bash, zsh, fish"),
  });
});
