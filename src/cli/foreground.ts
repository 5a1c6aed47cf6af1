// Drives a session in this process, showing each step on stderr as it happens.
import { isatty } from "node:tty";
import { shortId } from "../core/text.ts";
import type { RunEvent } from "../harness/api.d.ts";
import { drive } from "../harness/drive.ts";
import type { HarnessJob } from "../harness/job.ts";
import { ShimHoldDisplay } from "../shim/hold-display.ts";
import { isWrapped } from "../system/nesting.ts";
import { tellUser } from "../system/stdio.ts";
import { stopSignal } from "./stop-signal.ts";
import { printLines } from "./views/output.ts";
import { actionLines, resultLines } from "./views/step-view.ts";

const LINES_SHOWN = { ok: 3, otherwise: 10 };

export function driveInForeground(job: HarnessJob): Promise<void> {
  if (job.root.kind === "pipeline") tellUser(`pipeline ${shortId(job.root.id)}`);
  return drive(job, {
    onEvent: (event) => show(event),
    display: (master) =>
      new ShimHoldDisplay({ offersOverrides: !isWrapped(), master, worktree: job.workspace.worktree }),
    isAttended: isatty(0) && isatty(2),
    signal: stopSignal(),
  });
}

/** `speaker` starts each line of a subagent's, as in `sub1 `. */
function show(event: RunEvent, speaker = ""): void {
  const write = (lines: string[]): void =>
    printLines(
      lines.map((line) => speaker + line),
      2,
    );
  const tell = (text: string): void => tellUser(speaker ? `${speaker.trimEnd()}: ${text}` : text);
  if (event.type === "subagent") show(event.event, `${speaker}${event.name} `);
  if (event.type === "note") tell(event.text);
  if (event.type === "session")
    tell(`${event.stage ? `stage ${event.stage}` : `session ${shortId(event.id)}`}, with ${event.model}`);
  if (event.type === "action") write(actionLines(event, LINES_SHOWN.ok));
  if (event.type === "step" && event.event !== "completed")
    write(resultLines(event, event.event === "ok" ? LINES_SHOWN.ok : LINES_SHOWN.otherwise));
}
