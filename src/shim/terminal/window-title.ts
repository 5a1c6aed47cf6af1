import { printable, truncate } from "../../core/text.ts";
import type { TerminalModes } from "./modes.ts";

const SAVE_TITLE = "\x1b[22;0t";
const RESTORE_TITLE = "\x1b[23;0t";
const setTitle = (latin1: string): string => `\x1b]0;${latin1}\x07`;

/** Keeps a title of ours over the child's, which an agent may set every second, and gives theirs back. */
export class WindowTitle {
  private readonly modes: TerminalModes;
  private wanted: string | undefined;
  private shown: { title: string; over: number } | undefined;

  constructor(modes: TerminalModes) {
    this.modes = modes;
  }

  set(title: string | undefined): void {
    this.wanted = title && Buffer.from(truncate(printable(title), 200)).toString("latin1");
  }

  /** The bytes to write now, if any are due and the child's output is at a point that can take them. */
  takeUpdate(): Buffer | undefined {
    const { wanted, shown, modes } = this;
    const isCurrent = wanted === shown?.title && (!shown || shown.over === modes.titlesSet);
    if (isCurrent || !modes.isAtBoundary) return undefined;

    this.shown = wanted === undefined ? undefined : { title: wanted, over: modes.titlesSet };
    const childTitle = modes.title === undefined ? "" : setTitle(modes.title);
    const update =
      wanted === undefined ? RESTORE_TITLE + childTitle : (shown ? "" : SAVE_TITLE) + setTitle(wanted);
    return Buffer.from(update, "latin1");
  }
}
