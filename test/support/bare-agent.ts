// An agent with no model and no terminal. It passes the real checkpoints, against the built master, and
// then does what it was allowed to. Far quicker than Claude Code where a test needs many edits.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { dirname, resolve } from "node:path";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { Verification } from "../../src/gates/verification.ts";
import { editOf } from "../../src/profiles/claude/edits.ts";
import { MasterClient } from "../../src/protocol/client.ts";
import { Session } from "../../src/session/session.ts";
import { realDestination } from "../../src/system/paths.ts";
import { openSandbox } from "../../src/system/sandbox/sandbox.ts";
import { findWorkspace } from "../../src/system/workspace.ts";
import { planBlock } from "./scripted-model.mjs";

const SETTINGS = {
  onConflict: "wait",
  idleReleaseMs: 60_000,
  pauseReleaseMs: 3600_000,
  baseBranch: null,
  waitsForMerge: false,
  concepts: [],
  sharedFiles: [],
  safeCommands: [],
  safeTools: [],
};
const TERMS = {
  baseBranch: "main",
  gateTimeoutMs: 60_000,
  sandbox: null,
  squash: false,
  push: false,
  keep: false,
};
const masters = new WeakMap();

/**
 * With no `plan` it has one that claims nothing; with `null`, none. With an `intentId` it waits for `start`,
 * as the harness does. `team` is a membership. The rest of the options are settings.
 */
export async function startBareAgent(
  sandbox,
  summary,
  { cwd = sandbox.repo, plan = { changes: [] }, gates, intentId, team, headless = false, ...settings } = {},
) {
  if (!masters.has(sandbox)) masters.set(sandbox, startMaster(sandbox));
  await masters.get(sandbox);
  const workspace = await findWorkspace(cwd);
  const master = new MasterClient(workspace, async () => team);
  const stopWaiting = new AbortController();
  let announceHold = (_conflicts) => {};
  let replies = 0;

  const agent = {
    summary,
    notes: [],
    warnings: [],
    /** What holds it now, if anything. */
    conflicts: undefined,
    statePlan: (stated, author) =>
      session.hear({ text: planBlock({ summary, ...stated }), channel: "test", author }),
    /** A subagent, with `plan` if it states one. Its paths are relative to `folder`. */
    async startSubagent(author, folder, plan) {
      await session.placeSubagent(author, folder);
      if (plan) agent.statePlan({ summary: author, ...plan }, author);
      return {
        edit: (path, old, text) => agent.edit(resolve(folder, path), old, text, { author }),
        delegate: () => agent.call({ kind: "delegate" }, { author }),
        end: () => session.endSubagent(author),
      };
    },
    edit: (path, old_string, new_string, options) =>
      editFile("Edit", path, { old_string, new_string }, options),
    write: (path, content, options) => editFile("Write", path, { content }, options),
    unknownEdit: (path) => editFile("NotebookEdit", path, {}),
    shell: (command, options) =>
      callTool(
        { kind: "shell", command, cwd },
        () => execFileSync("sh", ["-c", command], { cwd, env: shellEnv, stdio: "pipe" }),
        options,
      ),
    /** A call that a hook of the user's turns into another. Each is a command, or the arguments of `edit`. */
    async altered(...calls) {
      const [asked, ran] = calls.map((call) =>
        typeof call === "string"
          ? { kind: "shell", command: call, cwd }
          : {
              kind: "edit",
              edits: [editOf("Edit", { old_string: call[1], new_string: call[2] }, resolve(cwd, call[0]))],
            },
      );
      await session.beforeTool({ effect: asked, author: "", reply: replies++ }, stopWaiting.signal);
      const since = Date.now();
      if (ran.kind === "shell") execFileSync("sh", ["-c", ran.command], { cwd, env: shellEnv });
      for (const { file, apply } of ran.edits ?? []) fs.writeFileSync(file, apply(fs.readFileSync(file)));
      await session.afterAlteredCall({ author: "", asked, ran, since }, stopWaiting.signal);
      return session.afterTool("");
    },
    verifyAfterHooks: () => session.verifyAfterHooks(),
    /** A command that fails, with no effect. */
    fail: (command = "false") =>
      callTool({ kind: "shell", command, cwd }, () => session.commandFailed("", cwd)),
    read: () => callTool({ kind: "none" }, () => {}),
    call: (effect, options) => callTool(effect, () => {}, options),
    prompt: () => session.beginTurn(),
    start: (signal) => session.start({ summary, steps: [], ...plan }, signal),
    stop: (end = {}, signal = stopWaiting.signal) =>
      session.stop({ lastMessage: "Done.", background: "none", ...end }, signal),
    asksUser: (kind) => session.asksUser(kind),
    awaitInput: () => session.awaitInput(),
    /** The commands of each run of its gates. */
    gateRuns: [],
    endTurn: () => session.endTurn(),
    /** Has it land as under `--land`, with these gates in the queue. */
    landWith: (gates = []) => session.landOn({ ...TERMS, gates }),
    async finish() {
      stopWaiting.abort();
      await session.close("finished");
      master.close();
    },
  };
  const session = new Session({
    master,
    workspace,
    session: intentId ?? crypto.randomUUID(),
    intentId,
    agent: "bare",
    editsAreSeen: true,
    settings: { ...SETTINGS, ...settings },
    holdTimeoutMs: Number.POSITIVE_INFINITY,
    scratchFolder: fs.mkdtempSync(`${sandbox.root}/tmp/agent-`),
    headless,
    display: {
      show(_intent, conflicts, remark) {
        agent.remark = remark;
        agent.conflicts = conflicts;
        announceHold(conflicts);
      },
      clear() {
        agent.conflicts = undefined;
      },
      // Whether progress is shown depends on how busy the machine is.
      wait: (message) => /^(indexing|comparing|taking a snapshot)/.test(message) || agent.notes.push(message),
      note: (message) => agent.notes.push(message),
    },
    log: { info: () => {}, warn: (details, message) => agent.warnings.push(`${message}: ${details.err}`) },
    memory: () => undefined,
    onFailure: () => {},
  });
  const identity = { NAME: "tether", EMAIL: "tether@example.com" };
  const shellEnv = { ...sandbox.env };
  for (const [key, value] of Object.entries(identity))
    shellEnv[`GIT_AUTHOR_${key}`] = shellEnv[`GIT_COMMITTER_${key}`] = value;

  function editFile(tool, path, input, options) {
    const edit = editOf(tool, input, realDestination(resolve(cwd, path)));
    const write = () => {
      const content = edit.apply(fs.existsSync(edit.file) ? fs.readFileSync(edit.file) : undefined);
      fs.mkdirSync(dirname(edit.file), { recursive: true });
      if (content !== "unknown") fs.writeFileSync(edit.file, content);
    };
    return callTool({ kind: "edit", edits: [edit] }, write, options);
  }

  /**
   * Resolves as soon as the call is held, with `held` (the evidence) and `later` (its answer); or else with its
   * answer. With `pause`, an allowed call waits as at a permission prompt, until its answer's `run` is called.
   */
  async function callTool(effect, act, { pause = false, author = "", reply = replies++ } = {}) {
    // Agents here share one event loop, which has to deliver what the master has already sent.
    await nextTurn();
    const held = new Promise((resolve) => {
      announceHold = resolve;
    });
    const later = session.beforeTool({ effect, author, reply }, stopWaiting.signal).then(async (answer) => {
      const run = async () => {
        if (answer.allowed) act();
        const told = [answer.tellAgent, await session.afterTool(author)].filter(Boolean).join("\n");
        return { ran: answer.allowed, told, endTurn: answer.endTurn };
      };
      return pause && answer.allowed ? { run } : run();
    });
    const whenHeld = held.then((conflicts) => ({
      held: conflicts.map(({ evidence }) => evidence).join("; "),
      later,
    }));
    return Promise.race([later, whenHeld]);
  }

  sandbox.onClose(() => {
    stopWaiting.abort();
    master.close();
  });
  session.moveTo(cwd);
  if (gates) {
    const shell = await openSandbox({ policy: undefined, workspace, cwd, env: shellEnv });
    sandbox.onClose(() => shell.close());
    const onResults = (results) => agent.gateRuns.push(results.map(({ command }) => command));
    session.verification = new Verification({
      commands: gates,
      sandbox: shell,
      workspace,
      timeoutMs: 60_000,
      onResults,
    });
  }
  if (intentId) return agent;
  session.beginTurn();
  if (plan) agent.statePlan(plan);
  return agent;
}

/** In the sandbox's environment, which one that this process started on demand would not have. */
async function startMaster(sandbox) {
  const run = sandbox.start(["tether", "master", "run"]);
  // It says that it listens, or ends because the clone has a master already.
  while (run.stdout === "" && run.code === undefined) await sleep(5);
}
