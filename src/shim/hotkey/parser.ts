import { ESC, type Key, keyOf, sequenceAt } from "./terminal-input.ts";

const CHOICES = new Map<string, HoldChoice>([
  ["c", "continue"],
  ["p", "replan"],
  ["x", "cancel"],
]);
const PASTE_START = `${ESC}[200~`;
const PASTE_END = `${ESC}[201~`;
const START_OF_ENCODED_KEY = new RegExp(String.raw`^${ESC}\[[\d:;]*$`);
/** The longest sequence that is followed. It is longer than any key; a clipboard's contents may exceed it. */
const LONGEST_SEQUENCE = 1024;

/** What the user can do about a hold. */
export type HoldChoice = "continue" | "replan" | "cancel";

export type MenuEvent = "open" | "leave" | HoldChoice;

export interface ParsedInput {
  /** What the child is to get. */
  passed: Buffer;
  events: MenuEvent[];
}

/** Picks Ctrl-] and the key after it out of a terminal's input during a hold. It has no clock of its own. */
export class HotkeyParser {
  private isHeld = false;
  /**
   * The menu of choices. An orphaned one has outlived its hold: it takes the next key, and does nothing with
   * it.
   */
  private menu: "closed" | "open" | "orphaned" = "closed";
  private isPasting = false;
  private unfinished = "";
  /** How much of `unfinished` the child already has. */
  private sent = 0;
  /** Keys whose press the child did not get, so that it is not to get their repeats and release either. */
  private readonly taken = new Set<string>();
  private readonly events: MenuEvent[] = [];

  /** What the next read may complete. If none comes soon, call `giveUp`. */
  get awaited(): "escape" | "sequence" | undefined {
    if (this.unfinished === "" || this.isPasting) return undefined;
    return this.unfinished === ESC && this.menu !== "closed" ? "escape" : "sequence";
  }

  setHeld(isHeld: boolean): void {
    this.isHeld = isHeld;
    if (!isHeld && this.menu === "open") this.menu = "orphaned";
  }

  closeOrphanedMenu(): void {
    if (this.menu === "orphaned") this.menu = "closed";
  }

  read(input: Buffer): ParsedInput {
    const isIdle = !this.isHeld && this.menu === "closed" && this.unfinished === "";
    if (isIdle && !input.includes(ESC)) return { passed: input, events: [] };

    const text = this.unfinished + input.toString("latin1");
    let passed = "";
    let position = 0;
    while (position < text.length) {
      const sequence = this.isPasting ? this.pastedAt(text, position) : sequenceAt(text, position);
      if (!sequence) break;
      // Half a sequence would read as Esc, so the child gets the rest of one that it has begun.
      if (!this.takes(sequence) || this.sent > 0) passed += sequence.slice(this.sent);
      this.sent = Math.max(0, this.sent - sequence.length);
      position += sequence.length;
    }
    this.unfinished = text.slice(position);
    if (!this.withholds()) passed += this.sendUnfinished();
    if (this.unfinished.length > LONGEST_SEQUENCE) this.forgetUnfinished();
    return this.result(passed);
  }

  /** Stops waiting: what looked like the start of a sequence was a key by itself, such as Esc. */
  giveUp(): ParsedInput {
    const passed = this.menu === "closed" ? this.sendUnfinished() : "";
    if (this.unfinished !== "") this.closeMenu("leave");
    this.forgetUnfinished();
    return this.result(passed);
  }

  private takes(sequence: string): boolean {
    if (this.isPasting || sequence === PASTE_START) {
      this.isPasting = sequence !== PASTE_END;
      this.closeMenu("leave");
      return false;
    }
    const key = keyOf(sequence);
    if (!key) return false;
    if (key.event === "release") return this.taken.delete(key.id);
    if (key.event === "repeat") return this.taken.has(key.id);
    const isTaken = this.takesPress(key);
    if (isTaken) this.taken.add(key.id);
    else this.taken.delete(key.id);
    return isTaken;
  }

  private takesPress({ character, modifier }: Key): boolean {
    if (character === "]" && modifier === "ctrl" && (this.isHeld || this.menu === "orphaned")) {
      if (this.isHeld && this.menu !== "open") this.events.push("open");
      if (this.isHeld) this.menu = "open";
      return true;
    }
    if (this.menu === "closed") return false;
    this.closeMenu((modifier === "none" && CHOICES.get(character)) || "leave");
    return true;
  }

  private closeMenu(event: MenuEvent): void {
    if (this.menu === "open") this.events.push(event);
    this.menu = "closed";
  }

  /** Pasted text up to the next Esc, or the mark that ends it. Undefined if that mark may be on its way. */
  private pastedAt(text: string, start: number): string | undefined {
    const ahead = text.slice(start, start + PASTE_END.length);
    if (PASTE_END.startsWith(ahead)) return ahead === PASTE_END ? ahead : undefined;
    const end = text.indexOf(ESC, start + 1);
    return text.slice(start, end === -1 ? undefined : end);
  }

  /** Whether to keep back an unfinished sequence. Outside the menu, never a lone Esc: it interrupts the agent. */
  private withholds(): boolean {
    if (this.isPasting || this.sent > 0 || this.unfinished.length > LONGEST_SEQUENCE) return false;
    return this.menu !== "closed" || (this.isHeld && START_OF_ENCODED_KEY.test(this.unfinished));
  }

  private sendUnfinished(): string {
    const unsent = this.unfinished.slice(this.sent);
    this.sent = this.unfinished.length;
    return unsent;
  }

  private forgetUnfinished(): void {
    this.unfinished = "";
    this.sent = 0;
  }

  private result(passed: string): ParsedInput {
    return { passed: Buffer.from(passed, "latin1"), events: this.events.splice(0) };
  }
}
