import { readdirSync, rmSync } from "node:fs";
import Sqlite from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { callsWait, newSandbox, reaches, SIGN_IN, STORE, startColleague } from "../../support/acting.ts";
import { pi } from "../../support/drivers/pi.ts";
import { call, gate, say, statePlan, tokens } from "../../support/scripted-model.mjs";
import { CART, CEIL, FLOOR, openShop } from "../../support/shop.ts";

test("Esc ends the wait of a plan that was the last message, and the hotkey lets the next one through", async () => {
  const sandbox = newSandbox();
  await startColleague(sandbox);
  const again = { ...SIGN_IN, summary: "Try again" };
  const model = await sandbox.model([[statePlan(SIGN_IN)], [statePlan(again), pi.write("out.txt", "")]]);
  const agent = await pi.start("TUI", sandbox, model);
  await agent.terminal.shows("held by");
  agent.interrupt();
  await reaches(sandbox, SIGN_IN.summary, "abandoned");
  await expect.poll(agent.shown).not.toContain("held by");

  await agent.submit("Once more");
  await agent.terminal.shows("Ctrl-] then c");
  agent.terminal.press("\x1d");
  await agent.terminal.shows("Now press c");
  agent.terminal.press("c");
  await expect.poll(() => sandbox.read("out.txt")).toBe("");
});

test("a queued message is a prompt, and a new session is guarded though the guard's file was cleaned away", async () => {
  const sandbox = newSandbox();
  const thinking = gate();
  const model = await sandbox.model([
    thinking.before([statePlan(STORE), pi.write("one.txt", "")]),
    [say("First over.")],
    [pi.write("two.txt", "")],
  ]);
  const agent = await pi.start("TUI", sandbox, model);
  await thinking.reached;
  await agent.submit("And keep it short");
  await agent.terminal.shows(/Steering: And keep/);
  thinking.open();
  await agent.terminal.shows("First over.");
  expect(model.requests[1].news).toMatch(/And keep it short.*state your plan/s);
  await reaches(sandbox, STORE.summary, { changed_files: ["one.txt"] });

  const copies = readdirSync(sandbox.root, { recursive: true }).filter((path) =>
    path.endsWith("pi/tether.ts"),
  );
  expect(copies).toHaveLength(1);
  rmSync(`${sandbox.root}/${copies[0]}`);
  await agent.submit("/new");
  await agent.terminal.shows("New session started");
  await agent.submit("Another task");
  await agent.terminal.shows("Done.");
  expect(model.requests[3].news).toContain("This call was not run");
  expect(sandbox.read("two.txt")).toBeUndefined();
});

test("a run gets its notes, lands its work, and records each call and token once", async () => {
  const sandbox = newSandbox();
  sandbox.setGitUser();
  await sandbox.tether(["mem", "pin", "cookie_name", "the session cookie is called sid"]);
  const model = await sandbox.model([
    [pi.read("src/auth.js"), pi.shell("ls absent"), call("read", { wrong: 1 }), tokens(100, 10)],
    [statePlan(SIGN_IN), pi.write("out.txt", "written\n"), tokens(200, 20)],
    [say("Finished."), tokens(400, 40)],
  ]);
  const agent = await pi.start("headless", sandbox, model, {
    prompt: "Harden the session cookie name",
    flags: ["-w", "work", "--land"],
  });
  expect(await agent.quit()).toMatchObject({ code: 0, stdout: "Finished.\n" });
  expect(model.requests[0].news).toContain("called sid");
  expect(sandbox.git("show", "main:out.txt")).toBe("written\n");

  const database = new Sqlite(sandbox.path(".tether/tether.db"), { readonly: true });
  onTestFinished(() => database.close());
  const turns = database
    .prepare("SELECT event_type, tool_cmd, input_tokens FROM turns ORDER BY step")
    .raw()
    .all();
  expect(turns.filter(([, command]) => command && command !== "done")).toEqual([
    ["ok", "edit view src/auth.js", 100],
    ["tool_error", "bash ls absent", 0],
    ["syntax_error", "read", 0],
    ["ok", expect.stringMatching(/^bash cat/), 200],
    ["ok", "edit write out.txt", 0],
  ]);
  expect(database.prepare("SELECT agent, model, goal, result FROM sessions").all()).toEqual([
    { agent: "pi", model: "scripted/m", goal: "Harden the session cookie name", result: "Finished." },
  ]);
});

test("a held edit is refused once when its worktree takes in the work that it waited for", async () => {
  const { sandbox, start, worktreeOf } = await openShop();
  const other = await start("A", { syncs: true });
  await other.edit(...FLOOR);
  const cwd = sandbox.addWorktree("mine");
  const model = await sandbox.model([
    [statePlan({ summary: "Round up", changes: [CART] }), pi.edit(...CEIL)],
  ]);
  const agent = await pi.start("headless", sandbox, model, { cwd });
  await callsWait(sandbox);
  await other.shell("git commit -am Floor");
  await other.finish();
  await agent.quit();
  expect(model.requests[1].news).toContain("Their work is in your checkout now");
  expect(sandbox.read(`${cwd}/${CART}`)).toBe(sandbox.read(`${worktreeOf("A")}/${CART}`));
});
