import type { InputFilter } from "../terminal/relay.ts";
import { HotkeyParser, type MenuEvent, type ParsedInput } from "./parser.ts";
import { WaitingTerminal } from "./waiting-terminal.ts";

/** How long to wait for the rest of an unfinished sequence. */
const PATIENCE_MS = { escape: 100, sequence: 500 };
/** How long the menu of a hold that has ended still takes a key. A later key is the start of something new. */
const ORPHANED_MENU_MS = 10_000;

/** Enter, or a choice's own key, plain or in the kitty protocol. An arrow or a focus report answers nothing. */
const ANSWER = /\r|^\w$|^.\[(?:13|49|5\d|97|1[01]\d|12[0-2])(?:;1)?u/;

/** Listens for the hotkey: in the relay once a command runs, and on the terminal itself until then. */
export class HoldKeys implements InputFilter {
  /** Called for a key that would answer a prompt of the agent's. */
  onAnswer: (() => void) | undefined;
  private readonly parser = new HotkeyParser();
  private readonly terminal = new WaitingTerminal((input) => this.type(input));
  private readonly onEvent: (event: MenuEvent) => void;
  private readonly typeAhead: Buffer[] = [];
  private toChild: ((input: Buffer) => void) | undefined;
  private unfinishedTimer: NodeJS.Timeout | undefined;
  private orphanTimer: NodeJS.Timeout | undefined;

  constructor(onEvent: (event: MenuEvent) => void) {
    this.onEvent = onEvent;
  }

  /** Returns whether the keys can be heard. Call it again during the hold: a job may change places. */
  listen({ hasChild }: { hasChild: boolean }): boolean {
    this.parser.setHeld(true);
    return hasChild ? this.toChild !== undefined : this.terminal.take();
  }

  stopListening(): void {
    this.parser.setHeld(false);
    this.terminal.giveBack();
    clearTimeout(this.orphanTimer);
    this.orphanTimer = setTimeout(() => this.parser.closeOrphanedMenu(), ORPHANED_MENU_MS).unref();
  }

  connect(toChild: (input: Buffer) => void): void {
    this.toChild = toChild;
    if (this.typeAhead.length > 0) toChild(Buffer.concat(this.typeAhead.splice(0)));
  }

  type(input: Buffer): void {
    clearTimeout(this.unfinishedTimer);
    this.act(this.parser.read(input));
    const { awaited } = this.parser;
    if (awaited)
      this.unfinishedTimer = setTimeout(() => this.act(this.parser.giveUp()), PATIENCE_MS[awaited]).unref();
  }

  private act({ passed, events }: ParsedInput): void {
    if (passed.length > 0) {
      if (ANSWER.test(passed.toString("latin1"))) this.onAnswer?.();
      if (this.toChild) this.toChild(passed);
      else this.typeAhead.push(passed);
    }
    for (const event of events) this.onEvent(event);
  }
}
