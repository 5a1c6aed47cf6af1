import xterm from "@xterm/headless";
import { expect } from "vitest";
import { Pty } from "../../src/shim/terminal/pty.ts";
import { sendSignal } from "../../src/system/processes.ts";

/** A user's terminal: a real PTY, and an emulator that shows what they would see. */
export function openTerminal(
  sandbox,
  command,
  { cwd = sandbox.repo, env = {}, columns = 200, rows = 50 } = {},
) {
  const emulator = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true, logLevel: "off" });
  const chunks = [];
  let title = "";
  let running = true;
  emulator.onTitleChange((text) => {
    title = text;
  });

  let pty = null;
  const ended = new Promise((resolve) => {
    pty = new Pty({
      command: { file: "/bin/sh", args: ["-c", 'cd "$0" && exec "$@"', cwd, ...command] },
      env: { ...sandbox.env, ...env },
      size: { columns, rows },
      onOutput: (bytes) => {
        chunks.push(Buffer.from(bytes));
        emulator.write(chunks.at(-1));
      },
      onExit: (code, signal) => {
        running = false;
        emulator.write("", () => resolve({ code, signal }));
      },
    });
  });
  sandbox.onClose(async () => {
    if (running) sendSignal(pty.pid, "SIGKILL");
    await ended;
  });

  const screen = () => {
    const { active } = emulator.buffer;
    const lines = Array.from({ length: active.length }, (_, row) =>
      active.getLine(row).translateToString(true),
    );
    return lines.join("\n").trimEnd();
  };
  const press = (keys) => pty.write(Buffer.from(keys), () => {});
  const shows = (text) => expect.poll(screen).toMatch(text);

  return {
    pid: pty.pid,
    pty,
    emulator,
    ended,
    screen,
    press,
    shows,
    title: () => title,
    output: () => Buffer.concat(chunks),
    /** Presses until the question goes, as an agent ignores keys just after it asks: Claude Code for about 150 ms. */
    async answer(question, key) {
      await shows(question);
      const isStillAsked = () => {
        const isAsked = screen().includes(question);
        if (isAsked) press(key);
        return isAsked;
      };
      await expect.poll(isStillAsked, { interval: 1000 }).toBe(false);
    },
    /** Enter is a key of its own: arriving with the text, it would be taken as part of a paste. */
    async submit(line) {
      await expect
        .poll(() =>
          screen()
            .split("\n")
            .findLast((row) => row.startsWith("❯")),
        )
        .toMatch(/^❯\s*(Try .*)?$/);
      press(line);
      await expect
        .poll(() =>
          screen()
            .split("\n")
            .findLast((row) => row.startsWith("❯")),
        )
        .toContain(line);
      press("\r");
    },
  };
}
