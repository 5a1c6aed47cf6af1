// Both ends of `--headless`. The job goes down a pipe, as other users can read a command line.
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { messageOf } from "../../core/errors.ts";
import { drive } from "../../harness/drive.ts";
import type { Job } from "../../harness/job.ts";
import { endSession, withRecords } from "../../harness/records.ts";
import { openSite } from "../../harness/start.ts";
import { UNTRUSTED } from "../../session/user-messages.ts";
import { launcherPath } from "../../system/installation.ts";
import { identityOf } from "../../system/processes.ts";
import { tellUser } from "../../system/stdio.ts";
import { startDaemon } from "../../system/subprocess.ts";
import { stopSignal } from "../stop-signal.ts";

interface Handover {
  id: string;
  originals: string[];
}

export async function detach({ records, root, cwd, settings, originals }: Job): Promise<void> {
  if (settings.untrustedCommands.length > 0) tellUser(UNTRUSTED);
  const command = { file: process.execPath, args: [launcherPath, "run-detached"] };
  const child = startDaemon(command, cwd, process.env, "pipe");
  await once(child, "spawn");
  // Before it has its job, so that the session is never that of a process that has gone.
  records.sessions.handTo(root.id, identityOf(child.pid ?? 0), "PENDING");
  const handover: Handover = { id: root.id, originals: originals.texts };
  await new Promise<void>((resolve) =>
    child.stdin?.on("error", () => resolve()).end(JSON.stringify(handover), resolve),
  );
}

export async function driveDetached(): Promise<never> {
  const signal = stopSignal();
  const { id, originals } = JSON.parse(await text(process.stdin)) as Handover;
  await withRecords(process.cwd(), async (records) => {
    const root = records.sessions.get(id);
    try {
      const site = await openSite(records, root.cwd);
      site.originals.remember(originals);
      await drive({ ...site, root }, { signal });
    } catch (error) {
      endSession(records, root, { state: "FAILED", cause: "error", text: messageOf(error) });
    }
  });
  process.exit(0);
}
