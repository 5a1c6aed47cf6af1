import { isatty } from "node:tty";
import { messageOf } from "../core/errors.ts";
import { shellWord, shortId } from "../core/text.ts";
import type { Conflict } from "../intents/verdict.ts";
import type { Guard } from "../profiles/kit/profile.ts";
import type { MasterClient } from "../protocol/client.ts";
import type { HeldElsewhere, HoldDisplay } from "../session/admission/hold.ts";
import { canBeName, describeChoices, describeHold, describeHoldInRows } from "../session/user-messages.ts";
import { branchOfReadyWorktree } from "../system/git/worktree-record.ts";
import { processFacts } from "../system/processes.ts";
import { tellUser, writeFully } from "../system/stdio.ts";
import type { Child } from "./child.ts";
import { notifyDesktop } from "./editor/desktop-notification.ts";
import type { Editor } from "./editor/editor.ts";
import { HoldKeys } from "./hotkey/hold-keys.ts";
import type { HoldChoice, MenuEvent } from "./hotkey/parser.ts";
import { notificationOf } from "./terminal/notification.ts";

const STDERR = 2;
const OPERATIONS = { continue: "allow", replan: "replan", cancel: "cancelHold" } as const;

interface DisplayParts {
  offersOverrides: boolean;
  /** False for a plain command, which a replan would end. */
  canReplan?: boolean;
  master: MasterClient;
  worktree: string;
  editor?: Editor | undefined;
}

interface ShownHold {
  intent: string;
  conflicts: Conflict[];
  hearsKeys: boolean;
  remarks: string[];
  elsewhere: HeldElsewhere | undefined;
}

/** Shows a hold wherever the user is looking: on stderr, in an editor, or in a TUI's status line and window title. */
export class ShimHoldDisplay implements HoldDisplay {
  child: Child | undefined;
  /** The agent's status line. Set while the agent draws the screen, which a line of ours would tear. */
  tui: Pick<Guard, "showStatus"> | undefined;
  /** The hotkey's listener, for the child's relay. Unset where overrides are not offered. */
  readonly keys: HoldKeys | undefined;
  private readonly master: MasterClient;
  private readonly worktree: string;
  private readonly canReplan: boolean;
  private readonly editor: Editor | undefined;
  private hold: ShownHold | undefined;
  private isMenuOpen = false;
  private waitingFor: string | undefined;
  private lastNote: string | undefined;
  private told = "";
  private drawn = "";

  /** Overrides are not offered where the reader is an agent, as it is for a nested `wrap`. */
  constructor({ offersOverrides, canReplan = true, master, worktree, editor }: DisplayParts) {
    this.canReplan = canReplan;
    this.worktree = worktree;
    this.editor = editor;
    this.master = master;
    this.keys = offersOverrides ? new HoldKeys((event) => this.answer(event)) : undefined;
  }

  show(intent: string, conflicts: Conflict[], remark?: string, elsewhere?: HeldElsewhere): void {
    const remarks = remark ? [remark] : [];
    const begins = !this.hold;
    const hearsKeys = this.keys?.listen({ hasChild: this.child !== undefined }) ?? false;
    this.hold = { intent, conflicts, hearsKeys, remarks, elsewhere };
    if (begins) this.lastNote = undefined;
    this.draw();

    // A line on stderr cannot be taken back, so only new conflicts or new choices are worth another.
    const lineKey = String([hearsKeys, remarks, ...conflicts.map((conflict) => conflict.intent)]);
    if (lineKey !== this.told)
      this.tell([`${describeHold(conflicts)}.`, ...remarks, ...this.choices()].join(" "));
    this.told = lineKey;
    if (begins && this.keys) this.notify(describeHold(conflicts));
  }

  /** Shows a wait that is no hold, and that `clear` ends. A hold that is showing comes first. */
  wait(message: string): void {
    if (this.waitingFor === undefined && !this.hold) this.tell(message);
    this.waitingFor = message;
    this.draw();
  }

  clear(outcome?: string): void {
    if (this.hold) this.keys?.stopListening();
    this.hold = undefined;
    this.isMenuOpen = false;
    this.waitingFor = undefined;
    this.told = "";
    this.draw();
    if (outcome) this.tell(outcome);
  }

  /** Shows something that needs no answer. In a TUI it goes below a hold or wait, until the next hold. */
  note(message: string): void {
    if (this.tui) this.lastNote = message;
    this.draw();
    this.tell(message);
  }

  private answer(event: MenuEvent): void {
    if (!this.hold) return;
    this.isMenuOpen = event === "open";
    this.draw();
    if (event === "open") this.tell(this.choices().join(""));
    else if (event === "leave") this.tell("still waiting");
    else void this.choose(event, this.hold);
  }

  private async choose(choice: HoldChoice, { intent, elsewhere }: ShownHold): Promise<void> {
    try {
      // The master then wakes the held session, as it does for `tether allow` in another terminal.
      await (elsewhere?.master ?? this.master).request(OPERATIONS[choice], { idPrefix: intent });
    } catch (error) {
      // If the hold has just ended by itself, there is nothing to put right.
      if (this.hold) this.note(messageOf(error));
    }
  }

  private choices(): string[] {
    if (!this.hold || !this.keys) return [];
    const way = this.isMenuOpen ? "menu" : this.hold.hearsKeys ? "hotkey" : "command";
    const { intent, conflicts, elsewhere, remarks } = this.hold;
    const nameOf = (id: string): string =>
      (id === intent && !elsewhere && this.ownBranch(conflicts)) || shortId(id);
    return [
      describeChoices(intent, conflicts, {
        way,
        folder: elsewhere?.worktree,
        remarks,
        canReplan: this.canReplan,
        nameOf,
      }),
    ];
  }

  /** The branch of a ready worktree names its held agent, unless that waits for other work on the same branch. */
  private ownBranch(conflicts: Conflict[]): string | undefined {
    const branch = branchOfReadyWorktree(this.worktree);
    const isOwn = branch && canBeName(branch) && conflicts.every((conflict) => conflict.branch !== branch);
    return isOwn ? shellWord(branch) : undefined;
  }

  private draw(): void {
    const { hold, waitingFor, lastNote } = this;
    // The title changes at once, where a status line waits for its next refresh.
    const title = this.isMenuOpen ? this.choices()[0] : hold ? describeHold(hold.conflicts) : waitingFor;
    this.child?.setTitle(title && `tether: ${title}`);

    const [heading, ...details] = hold
      ? [...describeHoldInRows(hold.conflicts), ...hold.remarks, ...this.choices()]
      : [waitingFor];
    const rows = [heading && `tether: ${heading}`, ...details, lastNote && `tether: ${lastNote}`].filter(
      (row) => row !== undefined,
    );
    if (!this.tui || rows.join("\n") === this.drawn) return;
    this.drawn = rows.join("\n");
    this.tui.showStatus(rows, heading !== undefined);
  }

  private tell(message: string): void {
    if (!this.tui) (this.child?.tell ?? tellUser)(message);
    this.editor?.show(`tether: ${message}`);
  }

  private notify(message: string): void {
    if (this.editor) notifyDesktop(message);
    const notification = notificationOf(message, process.env);
    if (this.child?.interject(notification) || this.tui) return;
    if (isatty(STDERR) && processFacts(process.pid)?.inForeground) writeFully(STDERR, notification);
  }
}
