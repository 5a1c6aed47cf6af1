import type { Conflict } from "../core/verdict.ts";
import type { Guard } from "../profiles/profile.ts";
import type { HoldDisplay } from "../session/hold.ts";
import { describeChoices, describeHold, describeHoldInRows } from "../session/user-messages.ts";
import { tellUser } from "../system/stdio.ts";
import type { Child } from "./child.ts";

/** Shows a hold wherever the user is looking: on stderr, or in a TUI's status line and window title. */
export class ShimHoldDisplay implements HoldDisplay {
  child: Child | undefined;
  /** Set while an agent draws the screen, which a line of ours would tear. */
  tui: Guard | undefined;
  private readonly offersOverrides: boolean;
  private shown = "";

  /** Overrides are not offered where the reader is an agent, as it is for a nested `wrap`. */
  constructor({ offersOverrides }: { offersOverrides: boolean }) {
    this.offersOverrides = offersOverrides;
  }

  show(intent: string, conflicts: Conflict[]): void {
    const hold = describeHold(conflicts);
    const choices = this.offersOverrides ? [describeChoices(intent)] : [];
    // A line on stderr cannot be taken back, so only another blocker is worth another line.
    const news = this.tui ? hold : String(conflicts.map((conflict) => conflict.intent));
    if (news === this.shown) return;
    this.shown = news;

    this.child?.setTitle(`tether: ${hold}`);
    const [heading, ...rows] = describeHoldInRows(conflicts);
    if (this.tui) this.tui.showStatus([`tether: ${heading}`, ...rows, ...choices]);
    else this.tell([`${hold}.`, ...choices].join(" "));
  }

  wait(message: string): void {
    this.note(message);
  }

  clear(outcome?: string): void {
    this.shown = "";
    this.child?.setTitle(undefined);
    if (this.tui) this.tui.showStatus([]);
    else if (outcome) this.tell(outcome);
  }

  /** Something that needs no answer. In a TUI it stays until a hold takes its place. */
  note(message: string): void {
    if (this.tui) this.tui.showStatus([`tether: ${message}`]);
    else this.tell(message);
  }

  private tell(message: string): void {
    (this.child?.tell ?? tellUser)(message);
  }
}
