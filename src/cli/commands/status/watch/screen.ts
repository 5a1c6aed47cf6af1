// The terminal while a live view has it: its other screen, with keys read one by one.
import { emitKeypressEvents, type Key } from "node:readline";
import { writeFully } from "../../../../system/stdio.ts";
import { type Line, render } from "../../../views/output.ts";

/** The other screen, no cursor, marked pastes, and no wrapping, as a line of wide characters would push the rest down. */
const ENTER = "\x1b[?1049h\x1b[?25l\x1b[?2004h\x1b[?7l";
const LEAVE = "\x1b[?7h\x1b[?2004l\x1b[?25h\x1b[?1049l";

export interface Size {
  columns: number;
  rows: number;
}

export class Screen {
  private isOpen = false;
  private isPasting = false;
  private readonly onKey: (key: string) => void;

  /** `onKey` gets names such as `a`, `up` and `ctrl-c`. Pasted text is no key. */
  constructor(onKey: (key: string) => void, onResize: () => void) {
    this.onKey = onKey;
    emitKeypressEvents(process.stdin);
    process.stdin.on("keypress", (_text: string, key: Key) => this.hear(key));
    // A terminal that has hung up fails each call, and its SIGHUP ends the view.
    process.stdin.on("error", () => {});
    process.stdout.on("resize", onResize);
    // This comes before the handler that prints the error, which would be lost with the other screen.
    process.prependListener("uncaughtException", () => this.close());
    process.on("exit", () => this.close());
  }

  get size(): Size {
    return { columns: process.stdout.columns || 80, rows: process.stdout.rows || 24 };
  }

  open(): void {
    this.isOpen = true;
    process.stdin.setRawMode(true).resume();
    writeFully(1, ENTER);
  }

  close(): void {
    if (this.isOpen) writeFully(1, LEAVE);
    this.isOpen = false;
    process.stdin.setRawMode(false).pause();
  }

  draw(lines: Line[]): void {
    const placed = lines.map((line, index) => `\x1b[${index + 1}H\x1b[2K${render(line)}`);
    if (this.isOpen) writeFully(1, placed.join(""));
  }

  /** Leaves what a command has printed in sight until a key is pressed, which does nothing else. */
  async awaitKey(prompt: string): Promise<void> {
    process.stdin.setRawMode(true).resume();
    writeFully(1, prompt);
    await new Promise((resolve) => process.stdin.once("data", resolve));
    writeFully(1, "\r\x1b[K");
  }

  private hear({ name, ctrl, meta, shift }: Key): void {
    if (name === "paste-start" || name === "paste-end") this.isPasting = name === "paste-start";
    else if (name && this.isOpen && !this.isPasting && !shift && !meta)
      this.onKey(ctrl ? `ctrl-${name}` : name);
  }
}
