import type { HoldDisplay } from "../session/admission/hold.ts";
import { describeHold } from "../session/user-messages.ts";
import type { RunEvent } from "./api.d.ts";

/** Shows holds as notes, for a session that has no terminal of its own. */
export function displayAsEvents(emit: (event: RunEvent) => void): HoldDisplay {
  let showing: string | undefined;
  const show = (text: string | undefined): void => {
    if (text && text !== showing) emit({ type: "note", text });
    showing = text;
  };
  return {
    show: (_intent, conflicts, remark) => show([describeHold(conflicts), remark].filter(Boolean).join(". ")),
    wait: show,
    clear: show,
    note: (text) => emit({ type: "note", text }),
  };
}
