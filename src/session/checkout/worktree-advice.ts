import { isCheckout } from "../../system/paths.ts";
import type { HoldDisplay } from "../admission/hold.ts";
import { SUGGEST_WORKTREE } from "../user-messages.ts";

/** A display that follows the session's first hold by work in its own checkout with the advice to use a worktree. */
export function withWorktreeAdvice(display: HoldDisplay, ownWorktree: () => string | undefined): HoldDisplay {
  let isGiven = false;
  return {
    show(intent, conflicts, fault, elsewhere) {
      display.show(intent, conflicts, fault, elsewhere);
      const checkout = elsewhere?.worktree ?? ownWorktree();
      const shared = conflicts.find(({ worktree }) => worktree === checkout)?.worktree;
      if (isGiven || !shared || !isCheckout(shared)) return;
      isGiven = true;
      display.note(SUGGEST_WORKTREE);
    },
    wait: (message) => display.wait(message),
    clear: (outcome) => display.clear(outcome),
    note: (message) => display.note(message),
  };
}
