import { readdirSync, readFileSync, rmSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { askAgent } from "../../src/model/agents/ask-agent.ts";
import { loadSqlite } from "../../src/store/sqlite.ts";
import { isGone, newSandbox } from "../support/acting.ts";
import { claude } from "../support/drivers/claude.ts";
import { codex } from "../support/drivers/codex.ts";
import { opencode } from "../support/drivers/opencode.ts";
import { call, httpError, say, tokens } from "../support/scripted-model.mjs";
import { liveIn, signIn } from "../support/scripted-synthesis.ts";

const QUESTION = { system: "Answer in JSON.", prompt: "What of 'zebras' and $HOME?", timeoutMs: 80_000 };
const MODELS = { claude: "claude-chosen", codex: "gpt-6.2-chosen", opencode: "scripted/gpt-5" };

/** A user with a hook, a plugin and an MCP server, each of which leaves a mark if it runs. */
async function customised(name, replies) {
  const sandbox = newSandbox();
  const model = await sandbox.model(replies, [], { scriptsChores: true });
  const mark = (what) => `touch ${sandbox.root}/ran-${what}`;
  const hooks = { UserPromptSubmit: [{ hooks: [{ type: "command", command: mark("hook") }] }] };
  sandbox.write(`${sandbox.home}/.claude/settings.json`, JSON.stringify({ hooks }));
  const mcpServers = { mine: { command: "sh", args: ["-c", mark("mcp")] } };
  sandbox.write(`${sandbox.home}/.claude.json`, JSON.stringify({ mcpServers }));
  sandbox.write(
    `${sandbox.home}/.config/opencode/plugins/mine.js`,
    `import { execSync } from "node:child_process";
    export const mine = async () => (execSync("${mark("plugin")}"), {});`,
  );
  const configs = {
    codex: `notify = ["sh", "-c", "${mark("notify")}"]
mcp_servers.my-own = { command = "sh", args = ["-c", "${mark("mcp")}"], required = true }`,
    opencode: { permission: "allow", mcp: { mine: { type: "local", command: ["sh", "-c", mark("mcp")] } } },
  };
  signIn(name, sandbox, model, configs[name]);
  for (const file of ["AGENTS.md", "CLAUDE.md"]) sandbox.write(`${sandbox.root}/${file}`, "PROJECT-RULE");
  liveIn(sandbox.env);
  const marks = () => readdirSync(sandbox.root).filter((file) => file.startsWith("ran-"));
  return { sandbox, model, mark, marks };
}

function filesHolding(folder, text) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => `${parentPath}/${name}`)
    .filter((path) => readFileSync(path).includes(text));
}

function openCodeSessions({ home }) {
  const database = new (loadSqlite())(`${home}/.local/share/opencode/opencode.db`, { fileMustExist: true });
  onTestFinished(() => void database.close());
  return database.prepare("SELECT count(*) FROM session").pluck().get();
}

describe.each([claude, codex, opencode])("$name", ({ name, shell, write }) => {
  test("answers with its token counts; no tool acts, and nothing is loaded, attached or saved", async () => {
    const { sandbox, model, mark, marks } = await customised(name, [
      () => [
        shell(mark("shell")),
        write(`${sandbox.root}/ran-write`, "written"),
        ...(name === "codex" ? [call("exec_command", { cmd: mark("direct") })] : []),
        tokens(100, 5),
      ],
      [say('{"a": "é"}'), tokens(123, 45)],
    ]);
    const prompt = `${QUESTION.prompt} See @${sandbox.write("private.txt", "PRIVATE-WORDS")} too.`;
    const answer = await askAgent(name, { ...QUESTION, prompt, model: MODELS[name] });

    expect(answer).toEqual({ text: '{"a": "é"}', inputTokens: 223, outputTokens: 50 });
    expect(model.requests).toHaveLength(2);
    const [{ body, raw, news }] = model.requests;
    expect(MODELS[name]).toContain(body.model);
    expect(news).toContain(prompt);
    expect(raw).toContain(QUESTION.system);
    expect(raw).not.toMatch(/PROJECT-RULE|PRIVATE-WORDS/);
    if (name !== "codex") expect(body.tools ?? []).toEqual([]);
    expect(marks()).toEqual([]);
    expect(readdirSync(`${sandbox.root}/run/tether`)).toEqual([]);
    if (name === "opencode") expect(openCodeSessions(sandbox)).toBe(0);
    else expect(filesHolding(sandbox.root, "zebras")).toEqual([]);
  });

  test("says how to sign in when its key is refused", async () => {
    await customised(name, Array(30).fill([httpError(401, "Bad key")]));
    await expect(askAgent(name, QUESTION)).rejects.toMatchObject({
      isLasting: true,
      message: expect.stringMatching(new RegExp(`^${name} failed: .*Sign in with \`${name} .*login\``)),
    });
  });
});

test.each([
  ["claude", "printf 'caf\\351: not logged in' >&2; exit 1", /not logged in\. Sign in with/],
  ["codex", "echo 'An update is available'", /Check them with `codex mcp list --json`/],
])("%s's failure names its cause, whatever it prints", async (name, script, message) => {
  const sandbox = newSandbox();
  rmSync(`${sandbox.bin}/${name}`);
  sandbox.write(`${sandbox.bin}/${name}`, `#!/bin/sh\n${script}\n`, 0o755);
  liveIn(sandbox.env);
  await expect(askAgent(name, QUESTION)).rejects.toMatchObject({
    isLasting: true,
    message: expect.stringMatching(message),
  });
});

describe("an agent that hangs", () => {
  function hanging() {
    const sandbox = newSandbox();
    rmSync(`${sandbox.bin}/claude`);
    const script = `#!/bin/sh\nsleep 600 &\necho $$ $! >${sandbox.root}/pids\nsleep 600\n`;
    sandbox.write(`${sandbox.bin}/claude`, script, 0o755);
    liveIn(sandbox.env);
    const pids = () => sandbox.read(`${sandbox.root}/pids`)?.match(/\d+/g)?.map(Number) ?? [];
    return { started: () => expect.poll(pids).toHaveLength(2), areGone: () => pids().every(isGone) };
  }

  test("is ended at the time limit, and may be tried again", async () => {
    const { started, areGone } = hanging();
    await expect(askAgent("claude", { ...QUESTION, timeoutMs: 1500 })).rejects.toMatchObject({
      isLasting: false,
      message: expect.stringContaining("no answer in 1.5 s"),
    });
    await started();
    await expect.poll(areGone).toBe(true);
  });

  test("is ended on abort", async () => {
    const { started, areGone } = hanging();
    const stop = new AbortController();
    const asked = askAgent("claude", { ...QUESTION, signal: stop.signal });
    await started();
    stop.abort(new Error("Called off"));
    await expect(asked).rejects.toThrow("Called off");
    await expect.poll(areGone).toBe(true);
  });
});
