import { expect, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { newSandbox, SIGN_IN, write } from "../../support/acting.ts";
import { MANUAL, PAGES, parseOnly, proseOf, scriptsOf, tetherCalls, textOf } from "../../support/manual.ts";
import { say, statePlan } from "../../support/scripted-model.mjs";

const stepsOf = (workflow) => Object.values(parseYaml(textOf(workflow)).jobs).flatMap(({ steps }) => steps);

const SHOWN = [
  ...PAGES.map((page) => [page, scriptsOf(page)]),
  ...MANUAL.filter((path) => /github-actions\/.*\.yml$/.test(path)).map((workflow) => [
    workflow,
    stepsOf(workflow).flatMap(({ run }) => run ?? []),
  ]),
]
  .map(([page, scripts]) => [page, scripts.flatMap(tetherCalls)])
  .filter(([, calls]) => calls.length > 0);

/** These want a model, an agent, a server, a terminal, or the name of what one of those made. */
const NEEDS_MORE =
  /^(undo|diff|land|wrap|run|pipeline|send|wait|read|replay|retro|mem (show|edit|forget)|dashboard|mcp|doctor|team)\b|--master-url|--watch|^allow|^feedback .|\b(login|allow-6xx|reject-fractions)$|\b(?=[a-f]*\d)[\da-f]{4}([\da-f]{4})?\b/;

test("commands are found wherever they stand in a script, and wrong ones do not parse", async () => {
  const calls = tetherCalls(
    'id=$(A=1 tether run "a b" >out) # tether no\ncd x && tether stat | cat\ntether log \\\n  -n 0',
  );
  expect(calls).toEqual([["run", "a b"], ["stat"], ["log", "-n", "0"]]);
  const outcomes = await Promise.all(calls.map(parseOnly));
  expect(outcomes.map(({ error }) => error)).toEqual([
    undefined,
    "commander.unknownCommand",
    "commander.invalidArgument",
  ]);
});

test.each(SHOWN)("every command in the shell blocks of %s parses", async (_, calls) => {
  const outcomes = await Promise.all(calls.map(async (args) => ({ args, ...(await parseOnly(args)) })));
  expect(outcomes.filter(({ error }) => error)).toEqual([]);
});

test("commands in running text, which may leave out arguments, name no unknown command or flag", async () => {
  const unknown = [];
  for (const page of PAGES) {
    for (const text of proseOf(page).match(/(?<=`)tether [^`|]+/g) ?? []) {
      const { error } = await parseOnly(text.split(/\s+/).slice(1));
      if (error?.includes("unknown")) unknown.push(`${page}: ${text}`);
    }
  }
  expect(unknown).toEqual([]);
});

test("every command that needs only a repository succeeds, in its page's order", async () => {
  const sandbox = newSandbox({ files: { "package.json": '{"scripts": {"test": "true"}}' } });
  const thread = await sandbox.json([
    "thread",
    "create",
    "Rate limits",
    "--step",
    "Count",
    "--step",
    "Refuse",
  ]);
  const lines = SHOWN.flatMap(([, calls]) => calls)
    .map((args) => (args[0] === "thread" ? args.map((word) => word.replace("login", "THREAD")) : args))
    .filter((args) => !NEEDS_MORE.test(args.join(" ")));
  expect(lines.length).toBeGreaterThan(20);

  for (const args of new Map(lines.map((each) => [String(each), each])).values()) {
    const { code, stderr } = await sandbox.tether(args.map((word) => word.replace("THREAD", thread.id)));
    expect.soft(code, `tether ${args.join(" ")}: ${stderr}`).toBe(0);
  }
});

test("the example workflow's step has a real agent do the task, with no team's variables set", async () => {
  const sandbox = newSandbox();
  sandbox.write("package.json", '{"scripts": {"test": "test -f out.txt"}}');
  sandbox.commit();
  const model = await sandbox.model([[statePlan(SIGN_IN), write(sandbox)], [say("Done.")]]);
  const step = stepsOf("examples/github-actions/agent.yml").find(({ env }) => env?.TASK);
  const context = { "inputs.task": "--Write out.txt", "github.run_number": "7" };
  const env = Object.entries(step.env).map(([name, value]) => [
    name,
    String(value).replace(/\$\{\{ (\S+) \}\}/g, (_, key) => context[key] ?? ""),
  ]);
  const run = await sandbox.start(["bash", "-e", "-c", step.run], {
    env: { ...Object.fromEntries(env), RUNNER_TEMP: sandbox.root, ANTHROPIC_BASE_URL: model.url },
  }).ended;
  expect(run).toMatchObject({ code: 0, stdout: "Done.\n" });
  expect(sandbox.read(`${sandbox.root}/change.patch`)).toContain("+written");
});
