// Drives a session in this process, showing each step on stderr as it happens.
import { isatty } from "node:tty";
import { shortId } from "../core/text.ts";
import type { RunEvent } from "../harness/api.d.ts";
import { drive } from "../harness/drive.ts";
import type { Job } from "../harness/job.ts";
import { ShimHoldDisplay } from "../shim/hold-display.ts";
import { isWrapped } from "../system/nesting.ts";
import { tellUser, writeFully } from "../system/stdio.ts";
import { terminalSafe } from "./output.ts";
import { actionLines, resultLines } from "./step-view.ts";
import { stopSignal } from "./stop-signal.ts";

const LINES_SHOWN = { ok: 3, otherwise: 10 };

export function driveInForeground(job: Job): Promise<void> {
  if (job.root.kind === "pipeline") tellUser(`pipeline ${shortId(job.root.id)}`);
  return drive(job, {
    onEvent: show,
    display: (master) => new ShimHoldDisplay({ offersOverrides: !isWrapped(), master }),
    isAttended: isatty(0) && isatty(2),
    signal: stopSignal(),
  });
}

function show(event: RunEvent): void {
  const write = (lines: string[]): void =>
    writeFully(2, lines.map((line) => `${terminalSafe(line)}\n`).join(""));
  if (event.type === "note") tellUser(event.text);
  if (event.type === "session")
    tellUser(`${event.stage ? `stage ${event.stage}` : `session ${shortId(event.id)}`}, with ${event.model}`);
  if (event.type === "action") write(actionLines(event, LINES_SHOWN.ok));
  if (event.type === "step" && event.event !== "completed")
    write(resultLines(event, event.event === "ok" ? LINES_SHOWN.ok : LINES_SHOWN.otherwise));
}
