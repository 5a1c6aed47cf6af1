import { sendSignal } from "../../system/processes.ts";
import { canRelay } from "../terminal/relay.ts";

const FATAL_SIGNALS: NodeJS.Signals[] = ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM", "SIGUSR2", "SIGALRM"];
const SIGNAL_KEYS = new Map<number, NodeJS.Signals>([
  [0x03, "SIGINT"],
  [0x1a, "SIGTSTP"],
  [0x1c, "SIGQUIT"],
]);
const WHOLE_JOB = 0;

/** Reads keys during a hold that comes before the command has started. */
export class WaitingTerminal {
  private readonly onInput: (input: Buffer) => void;
  private isTaken = false;

  constructor(onInput: (input: Buffer) => void) {
    this.onInput = onInput;
  }

  /** Takes the terminal, if a relay will follow: nothing else could hand the command what was typed ahead. */
  take(): boolean {
    if (this.isTaken || !canRelay()) return this.isTaken;
    this.isTaken = true;
    for (const signal of [...FATAL_SIGNALS, "SIGTSTP"]) process.on(signal, this.obey);
    process.stdin.on("error", ignore).on("data", this.read).setRawMode(true).resume();
    return true;
  }

  giveBack(): void {
    if (!this.isTaken) return;
    this.isTaken = false;
    process.stdin.setRawMode(false).off("data", this.read).off("error", ignore).pause();
    for (const signal of [...FATAL_SIGNALS, "SIGTSTP"]) process.off(signal, this.obey);
  }

  /**
   * Reads input. It sends the keys' signals itself, so that the terminal is restored before the shell takes
   * it.
   */
  private readonly read = (input: Buffer): void => {
    const index = input.findIndex((byte) => SIGNAL_KEYS.has(byte));
    const signal = SIGNAL_KEYS.get(input[index] ?? -1);
    this.onInput(signal ? input.subarray(0, index) : input);
    if (signal) this.raise(signal, WHOLE_JOB);
  };

  private readonly obey = (signal: NodeJS.Signals): void => this.raise(signal, process.pid);

  private raise(signal: NodeJS.Signals, target: number): void {
    this.giveBack();
    sendSignal(target, signal);
    // Only a suspended job gets here, once it is resumed. After `bg`, the terminal is left alone.
    if (signal === "SIGTSTP") this.take();
  }
}

/** Ignores the terminal's errors. One that has gone also sends SIGHUP, and that ends the wait. */
function ignore(): void {}
