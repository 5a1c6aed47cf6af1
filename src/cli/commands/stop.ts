import type { Command } from "commander";
import { ExitCode, TetherError } from "../../core/errors.ts";
import { shortId } from "../../core/text.ts";
import { type Records, withRecords } from "../../harness/records.ts";
import { summaryOf } from "../../harness/summary.ts";
import { isLive } from "../../intents/intent.ts";
import { viewOf } from "../../intents/intent-view.ts";
import type { MasterClient } from "../../protocol/client.ts";
import { isRunning, stopProcess } from "../../store/presence.ts";
import { isUnderWay, type SessionRecord } from "../../store/record.ts";
import { requireSignallable } from "../../system/processes.ts";
import type { Clone } from "../../system/workspace.ts";
import { addJsonCommand } from "../declarations.ts";
import { findWork } from "../find-work.ts";
import { requireUserAndId } from "../override.ts";
import { type OutputOptions, print } from "../views/output.ts";
import { describeRestore, hasFailed } from "../views/restore-view.ts";
import { askWhileBusy, withMaster } from "../with-master.ts";

const NO_CHANGES = "The snapshots show no change of its that is still in the tree.";
const TIME_TO_END_MS = 5000;
const TIME_TO_ANSWER_MS = 15_000;

export function declare(program: Command): void {
  addJsonCommand(
    program,
    "stop <id>",
    "end an intent's command or a session, which frees its claims",
    "stop 1a2b",
  )
    .option("--revert", "also take its changes out of the tree, and leave everyone else's")
    .action(stopWork);
}

function stopWork(idPrefix: string, options: OutputOptions & { revert?: boolean }): Promise<void> {
  requireUserAndId("stop", idPrefix);
  return withMaster((master) =>
    withRecords(process.cwd(), async (records) => {
      const {
        sessions: [session],
        intents: [intent],
      } = await findWork(master, records, idPrefix);
      const isAtWork = session
        ? isUnderWay(session) || session.state === "WAITING_INPUT"
        : intent && isLive(intent);
      // What has ended already can still be taken out.
      const ended =
        options.revert &&
        !isAtWork &&
        (session ? summaryOf(records.sessions, session) : intent && viewOf(intent));
      const view =
        ended ||
        (session
          ? await stopSession(records, session)
          : await stopIntent(master, records.workspace, idPrefix));
      const stopped = ended ? [] : [`${shortId(view.id)} was stopped.`];
      if (!options.revert) return print(options, view, () => stopped);

      const reverted = await askWhileBusy(() => master.request("revert", { id: view.id }));
      const changed = reverted.filter(({ files }) => files.length > 0);
      const lines = changed.flatMap((each) => describeRestore(each, "Took its changes out"));
      print(options, { ...view, reverted: changed }, () => [
        ...stopped,
        ...(lines.length > 0 ? lines : [NO_CHANGES]),
      ]);
      if (changed.some(hasFailed)) process.exitCode = ExitCode.usage;
    }),
  );
}

async function stopIntent(master: MasterClient, clone: Clone, idPrefix: string): Promise<{ id: string }> {
  // The log must not say that a process was ended if it cannot be.
  const [found] = await master.request("status", { idPrefix, all: true });
  if (found && isRunning(clone, found.owner)) requireSignallable(found.owner);
  const intent = await master.request("stop", { idPrefix });
  await stopProcess(clone, intent.owner, TIME_TO_END_MS);
  const [ended = intent] = await master.request("status", { idPrefix: intent.id, all: true });
  return viewOf(ended);
}

/** Stops a session. tether's own agent is asked, never signalled: its process may be a library user's whole program. */
async function stopSession(records: Records, session: SessionRecord): Promise<{ id: string }> {
  const { sessions } = records;
  const id = shortId(session.id);
  if (session.kind === "wrap") {
    if (!isUnderWay(session))
      throw new TetherError(`${id} is already ${session.state}. Run \`tether list\` to see the others.`);
    await stopProcess(records.workspace, session.owner, TIME_TO_END_MS);
    return summaryOf(sessions, sessions.get(session.id));
  }
  const { stop } = await import("../../harness/control.ts");
  const stopped = await stop(records, session.id, TIME_TO_ANSWER_MS);
  if (!isUnderWay(stopped)) return summaryOf(sessions, stopped);
  throw new TetherError(
    `${id} was asked to stop, but process ${stopped.owner.pid} has not answered. Kill that, where it was started, if you cannot wait; no step is lost.`,
    ExitCode.sessionFailed,
  );
}
