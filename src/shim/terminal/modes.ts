const ESC = "\x1b";
const ESC_BYTE = 0x1b;
/** The longest sequence kept whole, above any mode or title. An image or a clipboard is tracked by its start. */
const LONGEST_SEQUENCE = 1024;
const DEEPEST_KEYBOARD_STACK = 16;

const ALTERNATE_SCREENS = [47, 1047, 1049];
/** Cursor keys, mouse reports, focus reports, bracketed paste, synchronised output, theme and size reports. */
const OFF_BY_DEFAULT = [1, 9, 1000, 1002, 1003, 1004, 1005, 1006, 1015, 1016, 2004, 2026, 2031, 2048];
const TRACKED = new Set([...OFF_BY_DEFAULT, ...ALTERNATE_SCREENS]);

const SETTING = new RegExp(
  String.raw`${ESC}(?:\[([?<>=])([\d;]*)([hlum])|\][02];([^\x07${ESC}]*)(?:\x07|${ESC}\\))`,
  "g",
);
const UNFINISHED = new RegExp(String.raw`${ESC}(?:\[[0-?]*[ -/]*|[\]P_^X][^\x07${ESC}]*${ESC}?|[ -/]*)$`);
const UNFINISHED_CHARACTER = /(?:[\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2})$/;

/** Watches a child's output for what it does to the terminal. The bytes themselves pass untouched. */
export class TerminalModes {
  /** The child's last window title, as bytes in latin1. */
  title: string | undefined;
  /** Counts the titles seen. */
  titlesSet = 0;
  private readonly modes = new Set<number>();
  private cursorHidden = false;
  private keyboardPushes = 0;
  private keyboardFlagsSet = false;
  private modifiesOtherKeys = false;
  private unfinished = "";
  /** The last three bytes, as one number: making text of them at every read would slow the relay. */
  private lastBytes = 0;

  /** Whether bytes may be inserted here: not in the middle of an escape sequence or a character. */
  get isAtBoundary(): boolean {
    const ending = String.fromCharCode(...[16, 8, 0].map((shift) => (this.lastBytes >> shift) & 0xff));
    return this.unfinished === "" && !UNFINISHED_CHARACTER.test(ending);
  }

  /** What gives the terminal back as it was found, should the child not do so. Empty if nothing is owed. */
  undoing(): string {
    // The keyboard stack belongs to the screen, so it is popped before the screen is left.
    const sequences = [
      this.keyboardFlagsSet ? "=0u" : "",
      this.keyboardPushes > 0 ? `<${this.keyboardPushes}u` : "",
      this.modifiesOtherKeys ? ">4m" : "",
      ...[...TRACKED].map((mode) => (this.modes.has(mode) ? `?${mode}l` : "")),
    ].filter(Boolean);
    if (this.cursorHidden || sequences.length > 0) sequences.push("?25h", "0m");
    return sequences.map((sequence) => `${ESC}[${sequence}`).join("");
  }

  /** Returns whether the output may have changed a mode. */
  observe(bytes: Buffer): boolean {
    for (let index = Math.max(0, bytes.length - 3); index < bytes.length; index++)
      this.lastBytes = ((this.lastBytes << 8) | (bytes[index] ?? 0)) & 0xffffff;
    if (this.unfinished === "" && !bytes.includes(ESC_BYTE)) return false;

    const text = this.unfinished + bytes.toString("latin1");
    const settings = [...text.matchAll(SETTING)];
    for (const [, prefix, parameters = "", final, title] of settings) {
      if (title === undefined) {
        this.apply(`${prefix}${final}`, parameters.split(";").map(Number));
      } else {
        this.title = title;
        this.titlesSet++;
      }
    }
    const lastButOne = text.lastIndexOf(ESC, text.length - 2);
    const unfinished = UNFINISHED.exec(text.slice(Math.max(0, lastButOne)))?.[0] ?? "";
    this.unfinished = unfinished.length > LONGEST_SEQUENCE ? `${ESC}_${unfinished.slice(-1)}` : unfinished;
    return settings.length > 0;
  }

  private apply(kind: string, parameters: number[]): void {
    const [first = 0, second = 0] = parameters;
    if (kind === "?h" || kind === "?l") for (const mode of parameters) this.setMode(mode, kind === "?h");
    if (kind === ">u") this.keyboardPushes = Math.min(this.keyboardPushes + 1, DEEPEST_KEYBOARD_STACK);
    if (kind === "<u") this.keyboardPushes = Math.max(this.keyboardPushes - (first || 1), 0);
    if (kind === "=u") this.keyboardFlagsSet = first !== 0;
    if (kind === ">m" && first === 4) this.modifiesOtherKeys = second !== 0;
  }

  private setMode(mode: number, on: boolean): void {
    if (mode === 25) this.cursorHidden = !on;
    else if (!on) this.modes.delete(mode);
    else if (TRACKED.has(mode)) this.modes.add(mode);
  }
}
