// Ctrl-Z. The child leads its own session, where no shell could resume it, so the kernel discards
// the SIGTSTP meant for it. The shim has to notice that it was meant to stop, and stop both.
import { setTimeout as sleep } from "node:timers/promises";
import { processFacts } from "../../system/processes.ts";
import type { Pty } from "./pty.ts";
import { stty } from "./stty.ts";

/** Ctrl-Z as a plain byte, in the kitty encoding (with Caps or Num Lock, too), and in xterm's modifyOtherKeys. */
const CTRL_Z = ["\x1a", "\x1b[122;5u", "\x1b[122;69u", "\x1b[122;133u", "\x1b[27;5;122~"];
const CHECK_DELAYS_MS = [30, 50, 100, 200, 400, 800];

export function hasCtrlZ(input: Buffer): boolean {
  return input.some((byte) => byte === 0x1a || byte === 0x1b) && CTRL_Z.some((key) => input.includes(key));
}

/**
 * Whether a Ctrl-Z is meant to suspend the child; call it just before passing the key on. In the terminal's
 * ordinary mode it is. A full-screen program reads it, and returns to that mode if it then suspends itself.
 */
export async function meantToSuspend(pty: Pty): Promise<boolean> {
  // A shell in there runs its own jobs, and those the kernel does stop.
  if (!wouldBeStopped(pty.pid)) return false;
  for (const delay of CHECK_DELAYS_MS) {
    await sleep(delay);
    if (!wouldBeStopped(pty.pid)) return false;
    if (keysSendSignals(pty)) return true;
  }
  return false;
}

function wouldBeStopped(pid: number): boolean {
  const facts = processFacts(pid);
  return facts !== undefined && !facts.zombie && facts.inForeground && !facts.ignoresSuspend;
}

function keysSendSignals({ childSide }: Pty): boolean {
  return /\sisig\b/.test(stty(childSide, "-a"));
}
