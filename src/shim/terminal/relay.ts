import { fstatSync } from "node:fs";
import { isatty, type ReadStream } from "node:tty";
import type { Command } from "../../system/executable.ts";
import { processFacts, sendSignal } from "../../system/processes.ts";
import { writeFully } from "../../system/stdio.ts";
import { TerminalModes } from "./modes.ts";
import { Pty, type Size } from "./pty.ts";
import { readTerminal } from "./read-terminal.ts";
import { stty } from "./stty.ts";
import { hasCtrlZ, meantToSuspend } from "./suspension.ts";
import { WindowTitle } from "./window-title.ts";

const STDIN = 0;
const STDOUT = 1;

/**
 * Whether a PTY can be used. It would hang on piped input, merge a redirected stderr, and stop a job run
 * with `&`.
 */
export function canRelay(): boolean {
  if (![0, 1, 2].every(isatty) || fstatSync(STDIN).rdev !== fstatSync(STDOUT).rdev) return false;
  return processFacts(process.pid)?.inForeground ?? true;
}

/** Stands between the keyboard and the child. */
export interface InputFilter {
  /** Called once. Whatever was typed before the child started is passed on now. */
  connect(toChild: (input: Buffer) => void): void;
  type(input: Buffer): void;
}

export interface RelayOptions {
  command: Command;
  env: NodeJS.ProcessEnv;
  inputFilter?: InputFilter;
  /** Takes what would restore the terminal if the child were killed now, whenever that changes. */
  onUndoing(sequence: string): void;
  onExit(code: number, signal: number): void;
}

/** Runs a child under a PTY, passing bytes both ways between it and the user's terminal. */
export class TerminalRelay {
  private readonly pty: Pty;
  private readonly keyboard: ReadStream;
  private readonly modes = new TerminalModes();
  private readonly title = new WindowTitle(this.modes);
  private readonly options: RelayOptions;
  private undoing = "";
  private maySuspend = false;
  private interjection = "";
  /** Input that came while the child was still taking earlier input. Unset when it has taken all. */
  private backlog: Buffer[] | undefined;

  constructor(options: RelayOptions) {
    this.options = options;
    this.pty = new Pty({
      command: options.command,
      env: options.env,
      size: terminalSize(),
      onOutput: (bytes) => this.show(bytes),
      onExit: (code, signal) => this.finish(code, signal),
    });
    this.keyboard = readTerminal(STDIN, (input) => this.type(Buffer.from(input)));
    this.keyboard.on("error", this.hangUp).on("end", this.hangUp).resume();
    process.stdout.on("resize", this.resize).on("error", () => {});
    process.on("SIGTSTP", this.suspend);
    takeTerminal(this.keyboard);
    options.inputFilter?.connect(this.pass);
  }

  get pid(): number {
    return this.pty.pid;
  }

  setTitle(title: string | undefined): void {
    this.title.set(title);
    this.writeOwnSequences();
  }

  interject(sequence: string): void {
    this.interjection += sequence;
    this.writeOwnSequences();
  }

  private show(bytes: Buffer): void {
    // The watchdog hears of a mode before the terminal does, as the shim may be killed in between.
    if (this.modes.observe(bytes)) {
      const undoing = this.modes.undoing();
      if (undoing !== this.undoing) this.options.onUndoing(undoing);
      this.undoing = undoing;
    }
    writeFully(STDOUT, bytes);
    this.writeOwnSequences();
  }

  private writeOwnSequences(): void {
    const update = this.title.takeUpdate();
    if (update) writeFully(STDOUT, update);
    if (this.interjection === "" || !this.modes.isAtBoundary) return;
    writeFully(STDOUT, this.interjection);
    this.interjection = "";
  }

  private type(input: Buffer): void {
    if (this.options.inputFilter) this.options.inputFilter.type(input);
    else this.pass(input);
  }

  private readonly pass = (input: Buffer): void => {
    if (this.backlog) return void this.backlog.push(input);
    if (!this.maySuspend && hasCtrlZ(input)) void this.suspendIfMeant();
    if (this.pty.write(input, this.passBacklog)) return;
    this.backlog = [];
    this.keyboard.pause();
  };

  private readonly passBacklog = (): void => {
    const waiting = this.backlog ?? [];
    this.backlog = undefined;
    this.keyboard.resume();
    for (const input of waiting) this.pass(input);
  };

  private readonly resize = (): void => this.pty.resize(terminalSize());

  private readonly hangUp = (): void => sendSignal(this.pid, "SIGHUP");

  private async suspendIfMeant(): Promise<void> {
    this.maySuspend = true;
    if (await meantToSuspend(this.pty)) this.suspend();
    this.maySuspend = false;
  }

  private readonly suspend = (): void => {
    sendSignal(-this.pid, "SIGSTOP");
    releaseTerminal(this.keyboard);
    process.off("SIGTSTP", this.suspend);
    // To the whole job, as the terminal would. This returns once the shell has resumed it.
    sendSignal(0, "SIGTSTP");
    process.on("SIGTSTP", this.suspend);
    takeTerminal(this.keyboard);
    // Node reads the size again on this signal, which a stopped job does not get.
    sendSignal(process.pid, "SIGWINCH");
    sendSignal(-this.pid, "SIGCONT");
  };

  private finish(code: number, signal: number): void {
    this.setTitle(undefined);
    // A command that succeeds may mean to leave a mode on, as `tput smcup` does.
    if (code !== 0 || signal !== 0) writeFully(STDOUT, this.modes.undoing());
    process.off("SIGTSTP", this.suspend);
    releaseTerminal(this.keyboard);
    this.keyboard.off("end", this.hangUp).destroy();
    this.options.onExit(code, signal);
  }
}

function terminalSize(): Size {
  return { columns: process.stdout.columns, rows: process.stdout.rows };
}

function takeTerminal(keyboard: ReadStream): void {
  keyboard.setRawMode(true);
  // Node's raw mode still turns "\n" into "\r\n", which the child's own terminal has already decided.
  stty(STDOUT, "-opost");
}

/** Puts back every setting that `takeTerminal` found, output processing included. */
function releaseTerminal(keyboard: ReadStream): void {
  keyboard.setRawMode(false);
}
