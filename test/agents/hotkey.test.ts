// Overriding a hold from the terminal that it is shown in.
import { constants } from "node:os";
import { describe, expect, test } from "vitest";
import { stty } from "../../src/shim/terminal/stty.ts";
import {
  MAY_EDIT,
  newSandbox,
  reaches,
  SIGN_IN,
  STORE,
  startColleague,
  startTui,
  write,
} from "../support/acting.ts";
import { gate, statePlan } from "../support/scripted-model.mjs";
import { openTerminal } from "../support/terminal.ts";

const HOTKEY = "\x1d";
const OFFER = "press Ctrl-] then c to continue, p to plan around it, x to cancel";
const OFFER_TO_COMMAND = "press Ctrl-] then c to continue, x to cancel";
const MENU = "Now press c";
const PLAN = "Format src/auth.js";
const WRAP = ["tether", "wrap", "--plan", PLAN];
const WRAP_LINE = `tether wrap --plan '${PLAN}'`;

const notificationsIn = (terminal) => terminal.output().toString().split("\x1b]9;tether: held by").length - 1;
const settingsOf = (terminal) => stty(terminal.pty.childSide, "-g");

describe("in Claude Code's TUI", () => {
  async function heldTui({ then = () => [], draft = "" } = {}) {
    const sandbox = newSandbox();
    const colleague = await startColleague(sandbox);
    const reply = gate();
    const model = await sandbox.model([reply.before([statePlan(SIGN_IN), write(sandbox)]), ...then(sandbox)]);
    const terminal = await startTui(sandbox, model);
    await terminal.submit("Do the task");
    await reply.reached;
    terminal.press(draft);
    reply.open();
    await terminal.shows(OFFER);
    return { sandbox, colleague, model, terminal };
  }

  async function expectDraft(terminal, draft) {
    terminal.press("!");
    await terminal.shows(new RegExp(`^❯\\s${draft}!\\s*$`, "m"));
  }

  test("c continues, with one notification, the draft untouched and the model none the wiser", async () => {
    const { sandbox, model, terminal } = await heldTui({ draft: "half a line" });
    terminal.press(HOTKEY);
    await terminal.shows(MENU);
    expect(terminal.title()).toContain(MENU);
    terminal.press("c");
    await terminal.shows("Done.");
    expect(sandbox.read("out.txt")).toBe("written");
    await expectDraft(terminal, "half a line");
    expect(notificationsIn(terminal)).toBe(1);
    expect(JSON.stringify(model.requests)).not.toMatch(/Ctrl-\]|Now press|tether allow|to plan around it/);
  });

  test("p has the agent plan around the overlap", async () => {
    const then = (sandbox) => [[statePlan(STORE), write(sandbox, "other.txt")]];
    const { sandbox, model, terminal } = await heldTui({ then });
    terminal.press(`${HOTKEY}p`);
    await terminal.shows("Done.");
    expect(model.requests[1].news).toContain("State a new plan");
    expect([sandbox.read("out.txt"), sandbox.read("other.txt")]).toEqual([undefined, "written"]);
  });

  test("x cancels the wait and ends the turn", async () => {
    const { sandbox, model, terminal } = await heldTui();
    terminal.press(`${HOTKEY}x`);
    await terminal.shows("cancelled");
    expect(model.requests).toHaveLength(1);
    expect(sandbox.read("out.txt")).toBeUndefined();
  });

  test.each([
    ["kitty's encoding", "\x1b[93;133u\x1b[93;133:3u\x1b[I\x1b[99;129u\x1b[99;129:3u"],
    ["modifyOtherKeys", "\x1b[27;5;93~c"],
  ])("it works in %s, in one read with other keys", async (_name, keys) => {
    const { sandbox, terminal } = await heldTui();
    terminal.press(`a${keys}b`);
    await terminal.shows("Done.");
    expect(sandbox.read("out.txt")).toBe("written");
    await expectDraft(terminal, "ab");
  });

  test("Esc leaves the menu and keeps waiting, and outside the menu still interrupts", async () => {
    const { sandbox, terminal } = await heldTui();
    terminal.press(HOTKEY);
    await terminal.shows(MENU);
    terminal.press("\x1b");
    await terminal.shows(OFFER);
    await reaches(sandbox, SIGN_IN.summary, "held");
    terminal.press("\x1b");
    await reaches(sandbox, SIGN_IN.summary, "abandoned");
  });

  test("if the hold ends between the two keys, the second is not typed", async () => {
    const { colleague, terminal } = await heldTui({ draft: "draft" });
    terminal.press(HOTKEY);
    await terminal.shows(MENU);
    await colleague.finish();
    await expect.poll(terminal.title).not.toContain(MENU);
    terminal.press("x");
    await expectDraft(terminal, "draft");
  });
});

test("it continues `claude -p` in a terminal", async () => {
  const sandbox = newSandbox();
  await startColleague(sandbox);
  const model = await sandbox.model([[statePlan(SIGN_IN), write(sandbox)]]);
  const command = ["tether", "wrap", "claude", "-p", "Do the task", ...MAY_EDIT];
  const terminal = openTerminal(sandbox, command, { env: { ANTHROPIC_BASE_URL: model.url }, columns: 300 });
  await terminal.shows(OFFER);
  terminal.press(`${HOTKEY}c`);
  expect(await terminal.ended).toMatchObject({ code: 0 });
  expect(sandbox.read("out.txt")).toBe("written");
  expect(notificationsIn(terminal)).toBe(1);
});

test("with no hold, Ctrl-] and the key after it reach the command", async () => {
  const script = "stty raw -echo; echo ready; head -c 9 | od -An -tx1";
  const terminal = openTerminal(newSandbox(), [...WRAP, "sh", "-c", script]);
  await terminal.shows("ready");
  terminal.press(`${HOTKEY}c\x1b[93;5u`);
  await terminal.shows("1d 63 1b 5b 39 33 3b 35 75");
});

test("a notification waits for the end of the sequence that the command is writing", async () => {
  const sandbox = newSandbox();
  await startColleague(sandbox);
  const model = await sandbox.model([[statePlan(SIGN_IN), write(sandbox)]]);
  const script = String.raw`#!/bin/sh
    [ -t 1 ] || exec claude "$@"
    stty -echo; printf '\033[3'; (read line </dev/tty; printf '1m') &
    exec claude "$@" </dev/null >/dev/null`;
  const agent = sandbox.write(`${sandbox.bin}/agent`, script, 0o755);
  const command = ["tether", "wrap", "--profile", "claude", agent, "-p", "Do the task", ...MAY_EDIT];
  const terminal = openTerminal(sandbox, command, { env: { ANTHROPIC_BASE_URL: model.url } });
  await expect.poll(() => terminal.output().toString()).toContain("held by");
  expect(notificationsIn(terminal)).toBe(0);
  terminal.press("\r");
  await expect.poll(() => notificationsIn(terminal)).toBe(1);
});

describe("before the command has started", () => {
  const READ_LINE = ["sh", "-c", 'echo started; read line; echo "got=$line."'];

  async function heldTerminal(command, options = {}) {
    const sandbox = newSandbox();
    const colleague = await startColleague(sandbox);
    const terminal = openTerminal(sandbox, command, { columns: 300, ...options });
    return { sandbox, colleague, terminal };
  }

  test("c starts it, and it gets what was typed ahead", async () => {
    const { terminal } = await heldTerminal([...WRAP, ...READ_LINE]);
    await terminal.shows(OFFER_TO_COMMAND);
    terminal.press(`one${HOTKEY}`);
    await terminal.shows(MENU);
    terminal.press("q");
    await terminal.shows("still waiting");
    terminal.press(` twx\x7fo${HOTKEY}c three`);
    await terminal.shows("started");
    terminal.press("\r");
    await terminal.shows("got=one two three.");
    expect(notificationsIn(terminal)).toBe(1);
  });

  test("if the hold ends between the two keys, the command does not get the second", async () => {
    const { colleague, terminal } = await heldTerminal([...WRAP, ...READ_LINE]);
    await terminal.shows(OFFER_TO_COMMAND);
    terminal.press(HOTKEY);
    await terminal.shows(MENU);
    await colleague.finish();
    await terminal.shows("started");
    terminal.press("cline\r");
    await terminal.shows("got=line.");
  });

  const { SIGHUP, SIGINT, SIGQUIT, SIGTERM } = constants.signals;
  test.each([
    ["c", { keys: `${HOTKEY}c` }, 0],
    ["x", { keys: `${HOTKEY}x` }, 75],
    ["p", { keys: `${HOTKEY}p` }, 75],
    ["Ctrl-C", { keys: "\x03" }, 128 + SIGINT],
    ["Ctrl-C in the menu", { keys: `${HOTKEY}\x03` }, 128 + SIGINT],
    ["Ctrl-\\", { keys: "\x1c" }, 128 + SIGQUIT],
    ["SIGTERM", { signal: SIGTERM }, 128 + SIGTERM],
    ["SIGHUP", { signal: SIGHUP }, 128 + SIGHUP],
    ["a time-out", { env: { TETHER_HOLD_TIMEOUT_SECS: "0.5" } }, 75],
  ])("after %s, the terminal is as it was", async (_name, { keys, signal, env }, status) => {
    const script = 'ulimit -c 0; trap : INT QUIT; stty -g; "$@"; echo "status $?"; stty -g';
    const wrapped = ["sh", "-c", 'echo "pid=$$."; exec "$@"', "sh", ...WRAP, "true"];
    const { terminal } = await heldTerminal(["sh", "-c", script, "sh", ...wrapped], { env });
    await terminal.shows(OFFER_TO_COMMAND);
    if (keys) terminal.press(keys);
    if (signal) process.kill(Number(/pid=(\d+)/.exec(terminal.screen())[1]), signal);
    await terminal.ended;
    const lines = terminal.screen().split("\n");
    expect(lines.slice(-2)).toEqual([`status ${status}`, lines[0]]);
  });

  test("Ctrl-Z stops the job and gives the terminal back, and after fg the keys work again", async () => {
    const { terminal } = await heldTerminal(["dash", "-i"]);
    const original = settingsOf(terminal);
    terminal.press(`${WRAP_LINE} sh -c 'echo ran-$?'\r`);
    await terminal.shows(OFFER_TO_COMMAND);
    terminal.press("\x1a");
    await terminal.shows("Stopped");
    expect(settingsOf(terminal)).toBe(original);
    terminal.press("fg\r");
    await expect.poll(() => settingsOf(terminal)).not.toBe(original);
    terminal.press(`${HOTKEY}c`);
    await terminal.shows("ran-0");
  });

  test.each([
    ["started in the background", " &\r", ""],
    ["sent to the background", "\r", "\x1a"],
  ])("a job that is %s leaves the keyboard to the shell", async (_name, ending, stop) => {
    const { colleague, terminal } = await heldTerminal(["dash", "-i"]);
    terminal.press(`${WRAP_LINE} sh -c 'echo ran-$?'${ending}`);
    await terminal.shows("held by");
    if (stop) {
      terminal.press(stop);
      await terminal.shows("Stopped");
      terminal.press("bg\r");
    }
    await terminal.shows("tether allow");
    terminal.press("echo shell-$?\r");
    await terminal.shows("shell-0");
    await colleague.finish();
    await terminal.shows("ran-0");
  });

  test("piped input is left for the command, and the message names `tether allow`", async () => {
    const { colleague, terminal } = await heldTerminal([
      "sh",
      "-c",
      'echo piped | "$@"',
      "sh",
      ...WRAP,
      ...READ_LINE,
    ]);
    await terminal.shows("tether allow");
    await colleague.finish();
    await terminal.shows("got=piped.");
    expect(terminal.screen()).not.toContain("Ctrl-]");
  });

  test("a nested wrap neither names the keys nor takes the terminal", async () => {
    const outer = ["tether", "wrap", "--plan", "Run a script"];
    const { colleague, terminal } = await heldTerminal([...outer, ...WRAP, ...READ_LINE]);
    await terminal.shows("held by");
    terminal.press(`${HOTKEY}c\r`);
    await terminal.shows("^]c");
    await colleague.finish();
    await terminal.shows("got=c.");
    expect(terminal.screen()).not.toMatch(/Ctrl-\]|tether allow/);
  });
});
