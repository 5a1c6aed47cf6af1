import type { Command } from "commander";
import { ExitCode, TetherError } from "../../core/errors.ts";
import { shortId } from "../../core/text.ts";
import { type Records, withRecords } from "../../harness/records.ts";
import { summaryOf } from "../../harness/summary.ts";
import { viewOf } from "../../intents/intent-view.ts";
import type { MasterClient } from "../../protocol/client.ts";
import { isUnderWay, type SessionRecord } from "../../store/record.ts";
import { terminate } from "../../system/processes.ts";
import { addJsonCommand } from "../declarations.ts";
import { findWork } from "../find-work.ts";
import { requireUserAndId } from "../override.ts";
import { type OutputOptions, print } from "../views/output.ts";
import { withMaster } from "../with-master.ts";

const TIME_TO_END_MS = 5000;
const TIME_TO_ANSWER_MS = 15_000;

export function declare(program: Command): void {
  addJsonCommand(
    program,
    "stop <id>",
    "end an intent's command or a session, which frees its claims",
    "stop 1a2b",
  ).action(stopWork);
}

function stopWork(idPrefix: string, options: OutputOptions): Promise<void> {
  requireUserAndId("stop", idPrefix);
  return withMaster((master) =>
    withRecords(process.cwd(), async (records) => {
      const [session] = (await findWork(master, records, idPrefix)).sessions;
      const view = session ? await stopSession(records, session) : await stopIntent(master, idPrefix);
      print(options, view, () => [`${shortId(view.id)} was stopped.`]);
    }),
  );
}

async function stopIntent(master: MasterClient, idPrefix: string): Promise<{ id: string }> {
  const intent = await master.request("stop", { idPrefix });
  await terminate(intent.owner, TIME_TO_END_MS);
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
    await terminate(session.owner, TIME_TO_END_MS);
    return summaryOf(sessions, sessions.get(session.id));
  }
  const { stop } = await import("../../harness/control.ts");
  const stopped = await stop(records, session.id, TIME_TO_ANSWER_MS);
  if (!isUnderWay(stopped)) return summaryOf(sessions, stopped);
  throw new TetherError(
    `${id} was asked to stop, but process ${stopped.owner.pid} has not answered. Kill that if you cannot wait; no step is lost.`,
    ExitCode.sessionFailed,
  );
}
