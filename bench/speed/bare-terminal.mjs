// A terminal that draws nothing, so that what is timed is the program in it.
import { Pty } from "../../src/shim/terminal/pty.ts";
import { identityOf, terminate } from "../../src/system/processes.ts";

const PATIENCE_MS = 60_000;
const GRACE_MS = 3000;
const KEPT_BYTES = 512;

export class BareTerminal {
  bytesShown = 0;
  /** Takes the output in place of `shows`, while it is set. */
  onOutput;
  #pty;
  #unread = "";
  #look = () => {};
  #isRunning = true;

  constructor(sandbox, command) {
    this.ended = new Promise((resolve) => {
      this.#pty = new Pty({
        command: { file: "/bin/sh", args: ["-c", 'cd "$0" && exec "$@"', sandbox.repo, ...command] },
        env: sandbox.env,
        size: { columns: 120, rows: 40 },
        onOutput: (bytes) => this.#take(bytes),
        onExit: () => {
          this.#isRunning = false;
          this.#look();
          resolve();
        },
      });
    });
    this.pid = this.#pty.pid;
    sandbox.onClose(() => this.close());
  }

  type(keys) {
    this.#pty.write(Buffer.from(keys), () => {});
  }

  /** Resolves to the match, which has to be among the last bytes of a read. */
  shows(pattern) {
    return new Promise((resolve, reject) => {
      const giveUp = () => reject(new Error(`expected ${pattern}, but saw ${JSON.stringify(this.#unread)}`));
      const timer = setTimeout(giveUp, PATIENCE_MS);
      this.#look = () => {
        const match = pattern.exec(this.#unread);
        if (!match && this.#isRunning) return;
        clearTimeout(timer);
        this.#look = () => {};
        if (!match) return giveUp();
        this.#unread = this.#unread.slice(match.index + match[0].length);
        resolve(match);
      };
      this.#look();
    });
  }

  async close() {
    if (this.#isRunning) await terminate(identityOf(this.pid), GRACE_MS);
    await this.ended;
  }

  #take(bytes) {
    this.bytesShown += bytes.length;
    if (this.onOutput) return this.onOutput(bytes);
    const end = bytes.toString("latin1", Math.max(0, bytes.length - KEPT_BYTES));
    this.#unread = (this.#unread + end).slice(-2 * KEPT_BYTES);
    this.#look();
  }
}
