// The hidden command that `--headless` starts, to drive a session in the background.
import { text } from "node:stream/consumers";
import type { Command } from "commander";
import { messageOf } from "../../core/errors.ts";
import { endSession, withRecords } from "../../harness/records.ts";
import type { DetachedInput } from "../launch.ts";
import { stopSignal } from "../stop-signal.ts";

export function declare(program: Command): void {
  program.command("run-detached", { hidden: true }).action(driveDetached);
}

async function driveDetached(): Promise<never> {
  const { drive } = await import("../../harness/drive.ts");
  const { openRunContext } = await import("../../harness/start.ts");
  const signal = stopSignal();
  const { id, originals, token } = JSON.parse(await text(process.stdin)) as DetachedInput;
  if (token) process.env.TETHER_TOKEN = token;
  await withRecords(process.cwd(), async (records) => {
    const root = records.sessions.get(id);
    try {
      const site = await openRunContext(records, root.cwd);
      site.originals.remember(originals);
      await drive({ ...site, root }, { signal });
    } catch (error) {
      endSession(records, root, { state: "FAILED", cause: "error", text: messageOf(error) });
    }
  });
  process.exit(0);
}
