// One name for a piece of work, and the live view of all of it.
import { expect, test } from "vitest";
import {
  newSandbox,
  reaches,
  STORE,
  startClaude,
  startColleague,
  startCommand,
  write,
} from "../support/acting.ts";
import { act, newHarness } from "../support/harness.ts";
import { say, statePlan } from "../support/scripted-model.mjs";
import { openTerminal } from "../support/terminal.ts";

async function startWaiter(sandbox, branch, summary = branch) {
  const run = startCommand(sandbox, { summary, changes: ["src/auth.js"] }, { flags: ["-w", branch] });
  await expect.poll(() => run.stderr).toContain("held by");
  const { intents } = await sandbox.json(["status", branch]);
  return Object.assign(run, { intent: intents[0] });
}

test("an agent's branch and each of its three ids lead to the same work", async () => {
  const sandbox = newSandbox();
  sandbox.setGitUser();
  const edit = write(sandbox, "../repo-login/out.txt");
  const model = await sandbox.model([
    [statePlan({ summary: "Log in", changes: ["out.txt"] }), edit],
    [say("Done.")],
  ]);
  await startClaude(sandbox, model, { flags: ["-w", "login"] }).ended;
  const { id: intent, session } = await reaches(sandbox, "Log in", "unmerged");
  const { id: thread } = await sandbox.json(["thread", "show", "login"]);
  const found = async (name, ...command) => sandbox.json([...command, name.slice(0, 8)]);

  for (const name of ["login", intent, thread]) expect((await found(name, "read")).id).toBe(session);
  for (const name of [intent, session]) expect((await found(name, "thread", "show")).id).toBe(thread);
  expect((await found(thread, "status")).intents).toMatchObject([{ id: intent }]);
  expect((await found("login", "log"))[0].intent).toBe(intent);
  expect(await found(intent, "feedback")).toMatchObject([{ session }]);
  expect(await found(session, "diff")).toMatchObject({ intent, branch: "login" });
  expect(await found(thread, "worktree", "path")).toMatchObject({ branch: "login" });
  expect((await sandbox.tether(["completion-answer", "--", "read", "l"])).stdout).toBe("words\nlogin\n");

  expect(await sandbox.tether(["land", "--yes", thread])).toMatchObject({
    stdout: expect.stringContaining("login landed"),
  });
  expect((await found("login", "read")).id).toBe(session);
  expect((await sandbox.tether(["list"])).stdout).toMatch(/claude +login /);
  expect((await sandbox.tether(["thread", "complete", "login"])).stderr).toContain(
    "`tether thread verify login ",
  );
  expect(await sandbox.json(["undo", "login", "--yes"])).toMatchObject({ branches: ["login"] });
});

test("a run in a ready worktree is hinted at, answered and waited for by its branch", async () => {
  const { sandbox, run } = await newHarness([act("done --ask 'Tabs or spaces?'"), act("done Used tabs")]);
  expect((await run("-w", "toml", "Choose")).stderr).toContain("`tether send toml TEXT`");
  expect(await sandbox.tether(["wait", "toml"])).toMatchObject({ code: 2 });
  expect(await sandbox.tether(["send", "toml", "Tabs"])).toMatchObject({ code: 0, stdout: "Used tabs\n" });
  expect((await sandbox.tether(["send", "toml"])).stderr).toContain("tether send toml TEXT");
});

test("what is remembered is named by its words or its branch, and is changed only once that is confirmed", async () => {
  const { sandbox, run } = await newHarness([act("done Tokens last a day")]);
  await run("-w", "expiry", "Find the lifetime");
  await sandbox.tether(["mem", "pin", "deploy", "Tokens go to staging, as in 3f2a9c1e"]);
  const texts = async () =>
    (await sandbox.json(["mem", "list"])).filter(({ kind }) => kind !== "thread").map(({ text }) => text);
  const before = await texts();

  expect(await sandbox.json(["mem", "show", "last", "TOKENS"])).toMatchObject({ kind: "summary" });
  for (const [args, why] of [
    [["forget", "tokens", "--yes"], "could be any of these"],
    [["forget", "staging"], "Add --yes"],
    [["forget", "--session", "expiry"], "Add --yes"],
    [["edit", "staging", "Oops"], "Add --yes"],
    [["forget", "3f2a9c1e", "--yes"], "nothing is remembered"],
  ])
    expect(await sandbox.tether(["mem", ...args])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(why),
    });
  expect(await texts()).toEqual(before);

  const terminal = openTerminal(sandbox, ["tether", "mem", "forget", "tokens"]);
  await terminal.shows(/1 +deploy +pin.*2 +\w{8} +summary.*Which one/s);
  terminal.press("1\r");
  await terminal.shows(/would forget:\s+deploy .*Go ahead/s);
  terminal.press("y\r");
  await terminal.ended;
  await sandbox.json(["mem", "edit", "last a day", "Tokens last an hour", "--yes"]);
  expect(await texts()).toEqual(["Tokens last an hour"]);
  await sandbox.json(["mem", "forget", "--session", "expiry", "--yes"]);
  expect(await texts()).toEqual([]);
});

test("the branch of a run that a wrapped command started names the run, and not that command", async () => {
  const { sandbox } = await newHarness([act("done Chose tabs")]);
  const script = "tether run -w toml Choose >&2 && tether wait toml --timeout 0";
  expect(await sandbox.tether(["wrap", "--plan", "Delegate", "sh", "-c", script])).toMatchObject({
    code: 0,
    stdout: "Chose tabs\n",
  });
});

test("an override takes a branch, or no name, and lists the choices where it would have to guess", async () => {
  const sandbox = newSandbox();
  const generated = {
    summary: "Generate",
    changes: Array.from({ length: 1100 }, (_, index) => `gen/${index}.js`),
  };
  const [holder, other] = [await startColleague(sandbox), await startColleague(sandbox, generated)];
  const [login, tokens] = [await startWaiter(sandbox, "login"), await startWaiter(sandbox, "tokens")];
  const choicesOf = async (...args) => {
    const { code, stderr } = await sandbox.tether(args);
    return [code, ...stderr.match(/(?<=^ {2})\w{8}/gm)];
  };
  const idsOf = (...runs) => runs.map(({ intent }) => intent.id.slice(0, 8));

  expect(login.stderr).toContain("`tether allow login`");
  expect(await choicesOf("allow")).toEqual([1, ...idsOf(login, tokens)]);
  for (const command of ["stop", "release"])
    expect(await choicesOf(command, "main")).toEqual([1, ...idsOf(holder, other)]);

  const { stdout } = await sandbox.tether(["status", "auth.js"], { cwd: sandbox.path("src") });
  expect(stdout.match(/^\w{8}/gm)).toEqual(idsOf(holder, login, tokens));
  expect(stdout).toContain("`tether allow tokens`");
  expect((await sandbox.tether(["status", "package.json"])).stdout).toBe(
    "Nobody is working in package.json.\n",
  );

  expect((await sandbox.tether(["status", other.intent.id])).stdout).toMatch(/^claims +1,100 claims: /m);

  expect(await sandbox.tether(["stop", "tokens"])).toMatchObject({ code: 0 });
  expect(await sandbox.json(["allow"])).toMatchObject({ id: login.intent.id, state: "active" });
  expect(await sandbox.tether(["replan"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no agent"),
  });
});

test("status --watch allows, shows a diff and lands by key, and gives the terminal back", async () => {
  const sandbox = newSandbox();
  sandbox.setGitUser();
  const early = await startColleague(sandbox, STORE);
  const holder = await startColleague(sandbox);
  const login = await startWaiter(sandbox, "login", "Log in\x1b]0;owned\x07");
  expect(await sandbox.tether(["status", "--watch"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("needs a terminal"),
  });

  const script = 'before=$(stty -g); tether status --watch; test "$before" = "$(stty -g)" && echo restored';
  const env = { TERM: "xterm-256color", NO_COLOR: "1", GIT_PAGER: "cat" };
  const terminal = openTerminal(sandbox, ["sh", "-c", script], { env, columns: 100, rows: 20 });
  await terminal.shows(/^> \w{8} {2}held .* login /m);
  terminal.emulator.resize(70, 30);
  terminal.pty.resize({ columns: 70, rows: 30 });
  await expect.poll(() => terminal.screen().split("\n")[29]).toContain("q quit");

  await early.finish();
  await expect.poll(terminal.screen).not.toContain(STORE.summary);
  terminal.press("\x1b[200~rq\x1b[201~a");
  await terminal.shows("on login may continue.");
  await expect.poll(() => login.stdout).toBe("started\n");
  sandbox.write(`${login.intent.worktree}/src/auth.js`, "function logIn() {}\n");
  await Promise.all([login.finish(), holder.finish()]);
  await terminal.shows(/^> \w{8} {2}unmerged/m);

  terminal.press("d");
  await terminal.shows(/\+function logIn.*Press a key/s);
  terminal.press(" ");
  await terminal.shows("q quit");
  terminal.press("l");
  await terminal.shows("Go ahead?");
  terminal.press("y\r");
  await terminal.shows(/login landed on main.*Press a key/s);
  terminal.press(" ");
  await terminal.shows("q quit");
  terminal.press("q");
  await terminal.ended;

  expect(terminal.screen()).toMatch(/restored$/);
  expect(terminal.emulator.buffer.active.type).toBe("normal");
  expect(terminal.emulator.modes).toMatchObject({ wraparoundMode: true, bracketedPasteMode: false });
  expect(terminal.title()).toBe("");
  expect(terminal.output().toString()).not.toMatch(/\[\d+m/);
});
