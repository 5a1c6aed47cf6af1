// The only file that knows node-pty. It uses the addon directly, which is why the version is pinned:
// the public wrapper decodes output, loses its end when the child exits, and spins on a full input queue.
import { closeSync, constants, existsSync, openSync, readSync, writeSync } from "node:fs";
import { dirname, join } from "node:path";
import type { ReadStream } from "node:tty";
import { codeOf } from "../../core/errors.ts";
import type { Command } from "../../system/executable.ts";
import { loadNative } from "../../system/installation.ts";
import { READ_BYTES, readTerminal } from "./read-terminal.ts";

/** A limit above what a terminal buffers, so only a process that outlives the child can have more to say. */
const MOST_READS_AFTER_EXIT = 256;
const LONGEST_RETRY_MS = 50;

interface Addon {
  fork(
    file: string,
    args: string[],
    env: string[],
    cwd: string,
    columns: number,
    rows: number,
    uid: -1,
    gid: -1,
    utf8LineEditing: true,
    helperPath: string,
    onExit: (code: number, signal: number) => void,
  ): { fd: number; pid: number; pty: string };
  resize(fd: number, columns: number, rows: number, pixelWidth: number, pixelHeight: number): void;
}

export interface Size {
  columns: number;
  rows: number;
}

export interface PtyOptions {
  command: Command;
  env: NodeJS.ProcessEnv;
  size: Size;
  /** Takes the child's output. The bytes are only valid during the call. */
  onOutput(bytes: Buffer): void;
  /** Called after the last output. `signal` is 0 unless one killed the child. */
  onExit(code: number, signal: number): void;
}

export function loadPty(): { addon: Addon; helperPath: string } {
  return loadNative("node-pty", (require) => {
    // Its own loader looks in the same places, but pays for an exception at each that is empty.
    const root = dirname(require.resolve("node-pty/package.json"));
    const prebuilt = join(root, "prebuilds", `${process.platform}-${process.arch}`);
    const built = join(root, "build/Release");
    const folder = existsSync(join(built, "pty.node")) ? built : prebuilt;
    return { addon: require(join(folder, "pty.node")) as Addon, helperPath: join(folder, "spawn-helper") };
  });
}

export class Pty {
  readonly pid: number;
  /**
   * The child's end. While it is kept open, reads report no hang-up, which Node takes for the end of the
   * output.
   */
  readonly childSide: number;
  private readonly addon: Addon;
  private readonly descriptor: number;
  private readonly reader: ReadStream;

  constructor({ command, env, size, onOutput, onExit }: PtyOptions) {
    const { addon, helperPath } = loadPty();
    const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
    const exited = (code: number, signal: number): void => {
      this.drain(onOutput);
      this.reader.destroy();
      closeSync(this.childSide);
      onExit(code, signal);
    };
    const child = addon.fork(
      command.file,
      command.args,
      variables,
      "",
      size.columns,
      size.rows,
      -1,
      -1,
      true,
      helperPath,
      exited,
    );

    this.addon = addon;
    this.pid = child.pid;
    this.descriptor = child.fd;
    this.childSide = openSync(child.pty, constants.O_RDWR | constants.O_NOCTTY);
    this.reader = readTerminal(child.fd, onOutput);
    // The child's exit follows, and that is what ends the relay.
    this.reader.on("error", () => {}).resume();
  }

  /** Writes input, and returns whether all was taken at once. If not, `onDrained` is called when the rest is. */
  write(bytes: Buffer, onDrained: () => void, retryMs = 1): boolean {
    const written = this.writeSome(bytes);
    if (written === bytes.length) return true;
    const rest = bytes.subarray(written);
    const nextRetryMs = written > 0 ? 1 : Math.min(retryMs * 2, LONGEST_RETRY_MS);
    setTimeout(() => this.write(rest, onDrained, nextRetryMs) && onDrained(), nextRetryMs);
    return false;
  }

  resize({ columns, rows }: Size): void {
    if (!this.reader.destroyed) this.addon.resize(this.descriptor, columns, rows, 0, 0);
  }

  /** Returns how much was written. Input for a child that has gone counts as written. */
  private writeSome(bytes: Buffer): number {
    try {
      return this.reader.destroyed ? bytes.length : writeSync(this.descriptor, bytes);
    } catch (error) {
      return codeOf(error) === "EAGAIN" ? 0 : bytes.length;
    }
  }

  private drain(onOutput: PtyOptions["onOutput"]): void {
    const buffer = Buffer.allocUnsafe(READ_BYTES);
    try {
      for (let reads = 0; reads < MOST_READS_AFTER_EXIT && !this.reader.destroyed; reads++) {
        const length = readSync(this.descriptor, buffer);
        if (length === 0) return;
        onOutput(buffer.subarray(0, length));
      }
    } catch {
      // EAGAIN: there is no more.
    }
  }
}
