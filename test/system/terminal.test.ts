// A wrapped command must not be told apart from an unwrapped one, coordinated or not.
import { readFileSync } from "node:fs";
import { constants } from "node:os";
import { describe, expect, test } from "vitest";
import { isGone, newSandbox, reaches, startColleague } from "../support/acting.ts";
import { openTerminal } from "../support/terminal.ts";

const { SIGINT, SIGKILL, SIGPIPE, SIGTERM } = constants.signals;
const pidsIn = (text) => [...text.matchAll(/pid=(\d+)\./g)].map(([, pid]) => Number(pid));

describe.each([
  ["passthrough", ["tether", "wrap", "--"]],
  ["with --plan", ["tether", "wrap", "--plan", "Run a script", "--"]],
])("%s", (_name, wrap) => {
  const run = (script, sandbox = newSandbox({ files: {} })) =>
    openTerminal(sandbox, [...wrap, "sh", "-c", script]);
  async function runUntilReady(script) {
    const terminal = run(script);
    await terminal.shows("ready");
    return terminal;
  }

  test("every byte passes unchanged, and only the child's terminal decides about newlines", async () => {
    const sandbox = newSandbox();
    const bytes = Buffer.from(Array.from({ length: 50_000 }, (_, index) => index % 256));
    const terminal = run(`echo a; stty -opost; cat ${sandbox.write("bytes", bytes)}`, sandbox);
    await terminal.ended;
    expect(terminal.output().equals(Buffer.concat([Buffer.from("a\r\n"), bytes]))).toBe(true);
  });

  test("the end of the output is never lost", async () => {
    const sandbox = newSandbox();
    // On a busy machine, a first index would add its line.
    await sandbox.json(["concepts"]);
    for (let round = 0; round < 10; round++) {
      const terminal = run("head -c 30000 /dev/zero", sandbox);
      await terminal.ended;
      expect(terminal.output()).toHaveLength(30_000);
    }
  });

  test.each([
    ["exit 42", { code: 42, signal: 0 }],
    ["kill -TERM $$", { signal: SIGTERM }],
    ["kill -PIPE $$", { signal: SIGPIPE }],
    ["kill -KILL $$", { signal: SIGKILL }],
    ["exec >/dev/null 2>&1 </dev/null; sleep 0.3; exit 5", { code: 5, signal: 0 }],
  ])("`%s` ends the wrapper in the same way", async (script, status) => {
    expect(await run(script).ended).toMatchObject(status);
  });

  test("Ctrl-C reaches the child", async () => {
    const terminal = await runUntilReady("echo ready; exec sleep 60");
    terminal.press("\x03");
    expect(await terminal.ended).toMatchObject({ signal: SIGINT });
  });

  test("a signal to the wrapper is forwarded", async () => {
    const terminal = await runUntilReady("trap 'exit 7' TERM; echo ready; while :; do sleep 0.1; done");
    process.kill(terminal.pid, "SIGTERM");
    expect(await terminal.ended).toMatchObject({ code: 7 });
  });

  test("the child has the terminal's size, follows a resize, and edits UTF-8 lines", async () => {
    const terminal = await runUntilReady(
      'stty size; echo ready; read line; echo "got $line."; until [ "$(stty size)" = \'33 99\' ]; do sleep 0.05; done',
    );
    terminal.pty.resize({ columns: 99, rows: 33 });
    terminal.press("aя\x7fb\r");
    expect(await terminal.ended).toMatchObject({ code: 0 });
    expect(terminal.screen()).toMatch(/^50 200\n[\s\S]*got ab\./);
  });

  test("a large paste arrives whole at a child that is slow to read it", async () => {
    const terminal = await runUntilReady("stty raw -echo; echo ready; sleep 0.5; head -c 300000 | wc -c");
    terminal.press("p".repeat(300_000));
    await terminal.ended;
    expect(terminal.screen()).toContain("300000");
  });

  test("a child that crashes has its modes undone, and its status passed on", async () => {
    const sandbox = newSandbox();
    const crash = String.raw`stty raw -echo; printf '\033[?1049h\033[?1003;1006h\033[?2004h\033[>1u\033[?25l'; kill -SEGV $$`;
    const script = `stty -g; echo before; "$@"; echo "status $?"; stty -g`;
    const terminal = openTerminal(sandbox, [
      "sh",
      "-c",
      `ulimit -c 0; ${script}`,
      "sh",
      ...wrap,
      "sh",
      "-c",
      crash,
    ]);
    await terminal.ended;
    const lines = terminal.screen().split("\n");
    expect(lines).toEqual(expect.arrayContaining(["before", "status 139"]));
    expect(lines.at(-1)).toBe(lines[0]);
    expect(terminal.emulator.buffer.active.type).toBe("normal");
    expect(terminal.emulator.modes).toMatchObject({ mouseTrackingMode: "none", bracketedPasteMode: false });
    expect(terminal.output().toString()).toMatch(/\[<1u.*\[\?1049l.*\[\?25h/);
  });

  test("killing the wrapper ends a child that ignores hang-ups, and undoes its modes", async () => {
    const sandbox = newSandbox();
    const child = String.raw`trap '' HUP; printf '\033[?1003h'; sleep 60 & echo pid=$PPID. pid=$$. pid=$!. ready; wait`;
    const terminal = openTerminal(sandbox, ["sh", "-c", '"$@"; sleep 60', "sh", ...wrap, "sh", "-c", child]);
    await terminal.shows("ready");
    const [wrapper, ...descendants] = pidsIn(terminal.screen());
    process.kill(wrapper, "SIGKILL");
    await expect.poll(() => descendants.map(isGone)).toEqual([true, true]);
    await expect.poll(() => terminal.emulator.modes.mouseTrackingMode).toBe("none");
  });

  test("Ctrl-Z stops the job, and fg resumes it", async () => {
    const shell = openTerminal(newSandbox(), ["bash", "--norc", "-i"]);
    shell.press(
      `${wrap.map((word) => `'${word}'`).join(" ")} sh -c 'echo pid=$$.; read line; echo got=$line.'\r`,
    );
    await shell.shows(/pid=\d+\./);
    shell.press("\x1a");
    await shell.shows("Stopped");
    const childState = () => readFileSync(`/proc/${pidsIn(shell.screen())[0]}/stat`, "utf8");
    await expect.poll(childState).toContain(") T ");
    shell.press("fg\r");
    await expect.poll(childState).toContain(") S ");
    shell.press("hello\r");
    await shell.shows("got=hello.");
  });

  test("with pipes there is no PTY, and the streams stay apart", async () => {
    const script = "cat; echo error >&2; [ -t 0 ] || [ -t 1 ] || exit 9";
    const piped = await newSandbox().start([...wrap, "sh", "-c", script], { input: "a\nb\n" }).ended;
    expect(piped).toMatchObject({ stdout: "a\nb\n", stderr: "error\n", code: 9 });
  });

  test("with pipes too, killing the wrapper ends all that the command started", async () => {
    const piped = newSandbox().start([...wrap, "sh", "-c", "sleep 60 & echo pid=$$. pid=$!.; wait"]);
    await expect.poll(() => pidsIn(piped.stdout)).toHaveLength(2);
    piped.kill("SIGKILL");
    await expect.poll(() => pidsIn(piped.stdout).map(isGone)).toEqual([true, true]);
  });

  test("a redirected stderr is not merged into the terminal", async () => {
    const sandbox = newSandbox();
    const terminal = openTerminal(sandbox, [
      "sh",
      "-c",
      '"$@" 2>errors',
      "sh",
      ...wrap,
      "sh",
      "-c",
      "echo out; echo error >&2",
    ]);
    await terminal.ended;
    expect([terminal.screen(), sandbox.read("errors")]).toEqual(["out", "error\n"]);
  });

  test.each([
    ["no-such-command", 127, "command not found"],
    ["./package.json", 126, "not an executable file"],
    ["./src", 126, "not an executable file"],
    ["./crlf-script", 126, String.raw`"/bin/sh\r" is missing`],
  ])("%s exits %i, and says why", async (file, code, told) => {
    const sandbox = newSandbox();
    sandbox.write("crlf-script", "#!/bin/sh\r\necho\r\n", 0o755);
    expect(await sandbox.start([...wrap, file]).ended).toMatchObject({
      code,
      stderr: expect.stringContaining(told),
    });
  });
});

test("passthrough leaves the environment and the arguments as they are", async () => {
  const sandbox = newSandbox();
  const command = [
    "node",
    "-p",
    "JSON.stringify([process.argv.slice(1), Object.entries(process.env).sort()])",
    "--",
    "--plan",
    "",
    "a b",
  ];
  const outputs = [];
  for (const prefix of [[], ["tether", "wrap"]]) {
    const terminal = openTerminal(sandbox, [...prefix, ...command], {
      env: { TMUX: "/tmp/tmux,1,0", LINES: "7" },
    });
    await terminal.ended;
    outputs.push(terminal.output().toString());
  }
  expect(outputs[1]).toBe(outputs[0]);
  expect(outputs[0]).toContain("TMUX");
});

test("Ctrl-Z in a wrapped shell stops that shell's job, and not the wrapper", async () => {
  const outer = openTerminal(newSandbox(), ["bash", "--norc", "-i"], { env: { PS1: "outer> " } });
  outer.press("tether wrap env PS1='inner> ' bash --norc -i\r");
  await outer.shows(/^inner>/m);
  outer.press("sh -c 'echo running-$?; sleep 60'\r");
  await outer.shows("running-0");
  outer.press("\x1a");
  await outer.shows("Stopped");
  outer.press("\x1a");
  outer.press("echo shell-$PS1\r");
  await outer.shows(/^shell-(inner|outer)/m);
  expect(outer.screen()).toMatch(/^shell-inner/m);
});

test("a wrapped command that is started in the background runs there", async () => {
  const shell = openTerminal(newSandbox(), ["bash", "--norc", "-i"]);
  shell.press("tether wrap sh -c 'echo ran-$?' & wait $!; echo status=$?.\r");
  await shell.shows(/ran-0[\s\S]*status=0\./);
});

test("Ctrl-C during a hold gives up the place in the queue, and the command never starts", async () => {
  const sandbox = newSandbox();
  await startColleague(sandbox);
  const terminal = openTerminal(sandbox, [
    "tether",
    "wrap",
    "--plan",
    "Format src/auth.js",
    "touch",
    "out.txt",
  ]);
  await terminal.shows("held by");
  terminal.press("\x03");
  expect(await terminal.ended).toMatchObject({ signal: SIGINT });
  await reaches(sandbox, "Format src/auth.js", "abandoned");
  expect(sandbox.read("out.txt")).toBeUndefined();
});
