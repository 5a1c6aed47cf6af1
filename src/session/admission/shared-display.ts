import type { HoldDisplay } from "./hold.ts";

/** One display for an agent and its subagents, which can be held at once. It shows the oldest hold. */
export class SharedDisplay {
  private readonly display: HoldDisplay;
  private readonly holds = new Map<HoldDisplay, Parameters<HoldDisplay["show"]>>();

  constructor(display: HoldDisplay) {
    this.display = display;
  }

  /** A display for one of them, whose `clear` ends only its own hold. */
  share(): HoldDisplay {
    const { display, holds } = this;
    const isInFront = (): boolean => (holds.keys().next().value ?? share) === share;
    const share: HoldDisplay = {
      show(...hold) {
        holds.set(share, hold);
        if (isInFront()) display.show(...hold);
      },
      clear(outcome) {
        const wasInFront = isInFront();
        holds.delete(share);
        if (!wasInFront) return;
        display.clear(outcome);
        const [next] = holds.values();
        if (next) display.show(...next);
      },
      wait: (message) => display.wait(message),
      note: (message) => display.note(message),
    };
    return share;
  }
}
