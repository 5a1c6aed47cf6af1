// Recognising Claude Code, keeping the user's settings, and proving the guard before the agent starts.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { describe, expect, test } from "vitest";
import { processFacts } from "../../src/system/processes.ts";
import {
  FILES,
  MAY_EDIT,
  newSandbox,
  reaches,
  SIGN_IN,
  startClaude,
  startColleague,
  startTui,
  submissions,
  write,
} from "../support/acting.ts";
import { PROJECT } from "../support/sandbox.mjs";
import { bash, call, gate, statePlan } from "../support/scripted-model.mjs";
import { openTerminal } from "../support/terminal.ts";

const CLAUDE = `${PROJECT}/node_modules/.bin/claude`;
// Claude Code's own sandbox needs these two programs, and the right to make namespaces.
const canSandbox = spawnSync("bwrap", ["--ro-bind", "/", "/", "--unshare-net", "socat", "-V"]).status === 0;
const hook = (event, command) => ({ hooks: { [event]: [{ hooks: [{ type: "command", command }] }] } });

/** An unplanned write exits 65 only if the command was recognised and guarded. */
async function attemptUnplannedWrite(sandbox, command, env = {}) {
  const model = await sandbox.model([[write(sandbox)]]);
  const run = await sandbox.tether(["wrap", ...command, "-p", "Go", ...MAY_EDIT], {
    env: { ...env, ANTHROPIC_BASE_URL: model.url },
  });
  return { ...run, written: sandbox.read("out.txt") !== undefined, modelCalls: model.requests.length };
}

function launcher(sandbox, script) {
  return ["--profile", "claude", sandbox.write(`${sandbox.root}/launcher`, `#!/bin/sh\n${script}\n`, 0o755)];
}

describe("recognition", () => {
  test.each([
    ["a path", () => [CLAUDE]],
    ["a symlink with another name", (sandbox) => symlinkSync(CLAUDE, `${sandbox.bin}/helper`) ?? ["helper"]],
    [
      "npx",
      (sandbox) =>
        symlinkSync(`${PROJECT}/node_modules`, `${sandbox.root}/node_modules`) ?? [
          `${dirname(process.execPath)}/npx`,
          "--offline",
          "--prefix",
          sandbox.root,
          "@anthropic-ai/claude-code",
        ],
    ],
    ["env", () => ["env", "GREETING=hello", "claude"]],
    ["--profile", (sandbox) => launcher(sandbox, 'exec claude "$@"')],
  ])("Claude Code is guarded through %s", async (_name, command) => {
    const sandbox = newSandbox();
    expect(await attemptUnplannedWrite(sandbox, command(sandbox))).toMatchObject({
      code: 65,
      written: false,
    });
  });

  test("--profile generic runs it unguarded", async () => {
    expect(await attemptUnplannedWrite(newSandbox(), ["--profile", "generic", "claude"])).toMatchObject({
      code: 0,
      written: true,
    });
  });

  test.each([
    ["claude", "--version"],
    ["claude", "--help"],
    ["claude", "mcp", "list"],
    ["ls", "src"],
  ])("%s %s is passthrough, with no master and no files of tether's", async (...command) => {
    const sandbox = newSandbox();
    const { code, stdout, stderr } = await sandbox.start(command).ended;
    expect(await sandbox.tether(["wrap", ...command])).toMatchObject({ code, stdout, stderr });
    expect([".tether", ".git/tether"].filter((path) => existsSync(sandbox.path(path)))).toEqual([]);
  });
});

test("an agent with no profile runs, after one line that says it is not guarded", async () => {
  const sandbox = newSandbox();
  sandbox.write(`${sandbox.bin}/aider`, "#!/bin/sh\necho ran; exit 7\n", 0o755);
  const told = async (...flags) => {
    const { code, stdout, stderr } = await sandbox.tether(["wrap", ...flags, "aider"]);
    expect([code, stdout]).toEqual([7, "ran\n"]);
    return stderr;
  };
  expect(await told()).toMatch(/^tether: aider is not guarded.*tether wrap --plan.*\n$/);
  expect(await told("--plan", "Tidy up")).toMatch(/^tether: aider is not guarded: it waits its turn.*\n$/);
  expect(await told("--profile", "generic")).toBe("");
});

describe("a script named claude that passes --settings of its own", () => {
  const DENY = JSON.stringify({ permissions: { deny: ["Read(./src/auth.js)"] } });

  /** Returns a function that runs it, with a model that reads the denied file and then writes with no plan. */
  function behindScript(sandbox, script) {
    sandbox.write(`${sandbox.root}/my rules.json`, DENY);
    sandbox.write(`${sandbox.root}/own/claude`, `#!/bin/bash\n${script}\n`, 0o755);
    return async (env = {}) => {
      const model = await sandbox.model([
        [call("Read", { file_path: sandbox.path("src/auth.js") })],
        [write(sandbox)],
      ]);
      const PATH = `${sandbox.root}/own:${sandbox.env.PATH}`;
      const { code, stderr } = await startClaude(sandbox, model, { env: { PATH, ...env } }).ended;
      return { code, stderr, isDenied: model.requests[1]?.failed, modelCalls: model.requests.length };
    };
  }

  test.each([
    ["a file", `exec ${CLAUDE} --settings '../my rules.json' "$@"`],
    ["JSON", `exec ${CLAUDE} --model opus --settings='${DENY}' "$@"`],
    ["a temporary file", `f=$(mktemp); echo '${DENY}' > $f; ${CLAUDE} --settings $f "$@"; rm $f`],
  ])("keeps them, and the guard: %s", async (_name, script) => {
    const run = behindScript(newSandbox(), script);
    for (const _launch of ["first", "second"])
      expect(await run()).toMatchObject({ code: 65, isDenied: true });
  });

  test("is stopped before any model call if they were not there in the trial, and keeps them next time", async () => {
    const run = behindScript(newSandbox(), `exec ${CLAUDE} \${STRICT:+--settings '../my rules.json'} "$@"`);
    expect(await run()).toMatchObject({ code: 65, isDenied: false });
    expect(await run({ STRICT: "1" })).toMatchObject({
      code: 78,
      stderr: expect.stringContaining("would be lost"),
      modelCalls: 0,
    });
    expect(await run({ STRICT: "1" })).toMatchObject({ code: 65, isDenied: true });
  });

  test("does not start if they cannot be read", async () => {
    const run = behindScript(newSandbox(), `exec ${CLAUDE} --settings /dev/fd/9 "$@" 9<'../my rules.json'`);
    expect(await run()).toMatchObject({
      code: 78,
      stderr: expect.stringContaining("cannot keep"),
      modelCalls: 0,
    });
  });
});

describe("the user's own settings", () => {
  test.each(["file", "inline"])(
    "their hooks and their --settings (%s) still run, and no file of theirs changes",
    async (form) => {
      const sandbox = newSandbox();
      const record = (event, name) => JSON.stringify(hook(event, `echo ${name} >> ${sandbox.root}/ran`));
      const files = {
        [`${sandbox.home}/.claude/settings.json`]: record("SessionStart", "user"),
        ".claude/settings.json": record("UserPromptSubmit", "project"),
        [`${sandbox.root}/own.json`]: `\uFEFF${record("Stop", "flag")}\r\n`,
      };
      for (const [path, content] of Object.entries(files)) sandbox.write(path, content);
      const own =
        form === "file"
          ? ["--settings", `${sandbox.root}/own.json`]
          : [`--settings=${record("Stop", "flag")}`];

      const model = await sandbox.model([[statePlan(SIGN_IN), write(sandbox)]]);
      expect(await startClaude(sandbox, model, { args: [...own, ...MAY_EDIT] }).ended).toMatchObject({
        code: 0,
      });
      expect(sandbox.read(`${sandbox.root}/ran`).trim().split("\n").sort()).toEqual([
        "flag",
        "project",
        "user",
      ]);
      expect(await submissions(sandbox)).toEqual([SIGN_IN.summary]);
      for (const [path, content] of Object.entries(files)) expect(sandbox.read(path)).toBe(content);
      expect(readdirSync(`${sandbox.root}/run/tether`).filter((name) => name.startsWith("shim-"))).toEqual(
        [],
      );
    },
  );

  test("a rule in their --settings file still denies the path beside that file", async () => {
    const sandbox = newSandbox({ files: { "c[o]nf/secret.txt": "hidden", "secret.txt": "public" } });
    const own = sandbox.write(
      "c[o]nf/own.json",
      JSON.stringify({ permissions: { deny: ["Read(/secret.txt)"] } }),
    );
    const read = (path) => [call("Read", { file_path: sandbox.path(path) })];
    const model = await sandbox.model([read("c[o]nf/secret.txt"), read("secret.txt")]);
    await startClaude(sandbox, model, { args: ["--settings", own] }).ended;
    expect(model.requests.map(({ failed }) => failed)).toEqual([false, true, false]);
  });

  test.runIf(canSandbox)(
    "with their sandbox on, a write is held and then runs, and the sandbox's paths still apply",
    async () => {
      const sandbox = newSandbox({ files: { ...FILES, "conf/secret.txt": "hidden" } });
      const own = sandbox.write(
        "conf/own.json",
        JSON.stringify({ sandbox: { enabled: true, filesystem: { denyRead: ["./secret.txt"] } } }),
      );
      const colleague = await startColleague(sandbox);
      const model = await sandbox.model([
        [statePlan(SIGN_IN), write(sandbox)],
        [bash(`node -p 'fs.readFileSync("conf/secret.txt")'`)],
      ]);
      const run = startClaude(sandbox, model, { args: ["--settings", own, ...MAY_EDIT] });
      await expect.poll(() => run.stderr).toContain("held by");
      await colleague.finish();
      expect(await run.ended).toMatchObject({ code: 0 });
      expect(sandbox.read("out.txt")).toBe("written");
      expect(model.requests[2].news).toContain("EACCES");
    },
  );

  test("their local settings count in another worktree of the clone", async () => {
    const sandbox = newSandbox();
    const cwd = sandbox.addWorktree("side");
    sandbox.write(".claude/settings.local.json", JSON.stringify({ allowedHttpHookUrls: [] }));
    const model = await sandbox.model([]);
    expect(await startClaude(sandbox, model, { cwd }).ended).toMatchObject({ code: 0, stdout: "Done.\n" });
  });

  test("the trial start runs none of their hooks", async () => {
    const sandbox = newSandbox();
    const own = hook("SessionStart", `echo start >> ${sandbox.root}/ran`);
    sandbox.write(
      `${sandbox.home}/.claude/settings.json`,
      JSON.stringify(hook("Setup", `echo setup >> ${sandbox.root}/ran`)),
    );
    await startClaude(sandbox, await sandbox.model([]), { args: ["--settings", JSON.stringify(own)] }).ended;
    expect(sandbox.read(`${sandbox.root}/ran`)).toBe("start\n");
  });

  test("their status line stays beside a hold, and is not run again by tether's refreshes", async () => {
    const sandbox = newSandbox();
    const command = `echo >> ${sandbox.root}/ran; grep -q '"session_id"' && echo "it's mine"`;
    sandbox.write(
      `${sandbox.home}/.claude/settings.json`,
      JSON.stringify({ statusLine: { type: "command", command } }),
    );
    await startColleague(sandbox);
    const terminal = await startTui(sandbox, await sandbox.model([[statePlan(SIGN_IN), write(sandbox)]]));
    await terminal.submit("Do the task");
    await terminal.shows(/held by[\s\S]*it's mine/);
    const runsAfter = (ms) =>
      new Promise((resolve) => setTimeout(() => resolve(sandbox.read(`${sandbox.root}/ran`)), ms));
    expect(await runsAfter(2500)).toBe(await runsAfter(4500));
  });

  test.each([
    ["disableAllHooks, with no hooks for it to disable", { disableAllHooks: true }],
    ["a list of allowed hook URLs", { allowedHttpHookUrls: ["https://example.com/*"] }],
  ])("the guard holds under %s", async (_name, settings) => {
    const sandbox = newSandbox();
    sandbox.write(`${sandbox.home}/.claude/settings.json`, JSON.stringify(settings));
    expect(await attemptUnplannedWrite(sandbox, ["claude"])).toMatchObject({ code: 65, written: false });
  });

  test("hooks cannot be switched off in the middle of a session", async () => {
    const sandbox = newSandbox();
    const thinking = gate();
    const terminal = await startTui(sandbox, await sandbox.model([thinking.before([write(sandbox)])]));
    await terminal.submit("Do the task");
    await thinking.reached;
    sandbox.write(
      `${sandbox.home}/.claude/settings.json`,
      JSON.stringify({ disableAllHooks: true, env: { CLAUDE_CODE_SIMPLE: "1" } }),
    );
    setTimeout(thinking.open, 2500);
    await terminal.shows("Done.");
    expect(sandbox.read("out.txt")).toBeUndefined();
  });

  test.each([
    ["missing.json", /missing\.json: there is no such file/],
    ['{"hooks": \n nope}', /--settings: line 2, column 2/],
  ])("--settings %s exits 1, naming the cause", async (value, cause) => {
    const run = await attemptUnplannedWrite(newSandbox(), ["claude", "--settings", value]);
    expect(run).toMatchObject({ code: 1, stderr: expect.stringMatching(cause), modelCalls: 0 });
  });
});

describe("a guard that cannot be installed exits 78 before any model call", () => {
  test.each([
    ["--bare", ["--bare"], {}],
    ["--safe-mode", ["--safe-mode"], {}],
    ["--bg", ["--bg"], {}],
    ["CLAUDE_CODE_SIMPLE", [], { CLAUDE_CODE_SIMPLE: "1" }],
    ["CLAUDE_CODE_SAFE_MODE", [], { CLAUDE_CODE_SAFE_MODE: "true" }],
    ["an invalid value in your --settings", ["--settings", '{"model": 5}'], {}],
    [
      "an invalid value in your --settings",
      ["--settings", '{"hooks": {"PreToolUse": [{"hooks": [{"type": "command"}]}]}}'],
      {},
    ],
    [
      "disableAllHooks",
      ["--settings", JSON.stringify({ disableAllHooks: true, ...hook("Stop", "true") })],
      {},
    ],
  ])("%s", async (named, args, env) => {
    const run = await attemptUnplannedWrite(newSandbox(), ["claude", ...args], env);
    expect(run).toMatchObject({
      code: 78,
      stderr: expect.stringContaining(named),
      written: false,
      modelCalls: 0,
    });
  });

  test.each([
    ["a launcher that drops the settings", 'exec claude "$@" --settings {}', "did not call its hooks"],
    ["a version whose hooks fail open", 'echo "2.1.99 (Claude Code)"', "claude update"],
    ["a command that is not Claude Code", "echo no >&2; exit 3", "exit status 3: no"],
  ])("%s", async (_name, script, told) => {
    const sandbox = newSandbox();
    const run = await attemptUnplannedWrite(sandbox, launcher(sandbox, script));
    expect(run).toMatchObject({ code: 78, stderr: expect.stringContaining(told), modelCalls: 0 });
  });
});

test("only the first launch pays for the trial start, until the agent changes", async () => {
  const sandbox = newSandbox();
  const script = `echo "$*" >> ${sandbox.root}/starts; exec claude "$@"`;
  const command = launcher(sandbox, script);
  const trials = () => sandbox.read(`${sandbox.root}/starts`).match(/--init-only/g).length;
  await attemptUnplannedWrite(sandbox, command);
  await attemptUnplannedWrite(sandbox, command);
  expect(trials()).toBe(1);
  await attemptUnplannedWrite(sandbox, launcher(sandbox, `${script} # upgraded`));
  expect(trials()).toBe(2);
});

test("an agent that passes the trial and then answers without its hooks is stopped with 78", async () => {
  const sandbox = newSandbox();
  const command = launcher(
    sandbox,
    'case "$*" in *--init-only) exec claude "$@";; esac; exec claude "$@" --settings {}',
  );
  const read = call("Read", { file_path: sandbox.path("src/auth.js") });
  const model = await sandbox.model([[read], gate().before()]);
  const run = await sandbox.tether(["wrap", ...command, "-p", "Go"], {
    env: { ANTHROPIC_BASE_URL: model.url },
  });
  expect(run).toMatchObject({ code: 78, stderr: expect.stringContaining("without calling its hooks") });
});

test("an agent whose hooks cannot reach tether exits 78, and not with its own 0", async () => {
  const sandbox = newSandbox();
  // Settings that tether cannot know of, and that the trial start leaves out.
  sandbox.write(`${sandbox.root}/other/settings.json`, JSON.stringify({ allowedHttpHookUrls: [] }));
  symlinkSync(`${sandbox.home}/.claude/projects`, `${sandbox.root}/other/projects`);
  sandbox.write(`${sandbox.home}/.claude/projects/.keep`, "");
  const run = await attemptUnplannedWrite(sandbox, [
    "env",
    `CLAUDE_CONFIG_DIR=${sandbox.root}/other`,
    "claude",
  ]);
  expect(run).toMatchObject({
    code: 78,
    stderr: expect.stringContaining("cannot reach tether"),
    modelCalls: 0,
  });
});

test("an agent that crashes during a hold ends the wait at once, and its signal is passed on", async () => {
  const sandbox = newSandbox();
  await startColleague(sandbox);
  const command = launcher(sandbox, `echo $$ > ${sandbox.root}/pid; exec claude "$@"`);
  const model = await sandbox.model([[statePlan(SIGN_IN), write(sandbox)]]);
  const run = sandbox.start(["tether", "wrap", ...command, "-p", "Go"], {
    env: { ANTHROPIC_BASE_URL: model.url },
  });
  await reaches(sandbox, SIGN_IN.summary, "held");
  process.kill(Number(sandbox.read(`${sandbox.root}/pid`)), "SIGKILL");
  expect(await run.ended).toMatchObject({ signal: "SIGKILL" });
  await reaches(sandbox, SIGN_IN.summary, "abandoned");
});

test("Ctrl-Z suspends Claude Code's TUI to the shell, and fg brings it back", async () => {
  const sandbox = newSandbox();
  const model = await sandbox.model([]);
  const shell = openTerminal(sandbox, ["bash", "--norc", "-i"], {
    env: { PS1: "$ ", ANTHROPIC_BASE_URL: model.url },
  });
  shell.press("tether wrap claude\r");
  await shell.shows(/^❯/m);
  shell.press("\x1a");
  await shell.shows("Stopped");
  shell.press("echo job=$(jobs -p).\r");
  await shell.shows(/job=\d+\./);
  const shim = Number(/job=(\d+)\./.exec(shell.screen())[1]);
  shell.press("fg\r");
  await shell.submit("A question");
  await shell.shows("Done.");
  await shell.submit("/exit");
  await expect.poll(() => processFacts(shim)).toBeUndefined();
});
