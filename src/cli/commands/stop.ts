import type { Command } from "commander";
import { ExitCode, TetherError } from "../../core/errors.ts";
import { shortId } from "../../core/text.ts";
import type { Records } from "../../harness/records.ts";
import { nameForSession } from "../../harness/session-names.ts";
import { summaryOf } from "../../harness/summary.ts";
import { type Intent, isCounted, isLive } from "../../intents/intent.ts";
import { viewOf } from "../../intents/intent-view.ts";
import type { MasterClient } from "../../protocol/client.ts";
import { isRunning, stopProcess } from "../../store/presence.ts";
import { isUnderWay, isUnfinished, type SessionRecord } from "../../store/record.ts";
import { requireSignallable } from "../../system/processes.ts";
import type { Clone } from "../../system/workspace.ts";
import { addJsonCommand } from "../declarations.ts";
import { onlyOne, sessionChoice } from "../names/choices.ts";
import {
  choiceOf,
  intentOf,
  intentsOf,
  requireMeaning,
  type Sources,
  withSources,
} from "../names/intents.ts";
import { sessionsOf } from "../names/recorded.ts";
import { requireUserAndName } from "../override.ts";
import { type OutputOptions, print } from "../views/output.ts";
import { describeRestore, hasFailed } from "../views/restore-view.ts";
import { askWhileBusy } from "../with-master.ts";

const NO_CHANGES = "The snapshots show no change of its that is still in the tree.";
const TIME_TO_END_MS = 5000;
const TIME_TO_ANSWER_MS = 15_000;

type Target = { session: SessionRecord; intent?: undefined } | { intent: Intent; session?: undefined };

export function declare(program: Command): void {
  addJsonCommand(
    program,
    "stop <work>",
    "end an intent's command or a session, which frees its claims",
    "stop login",
  )
    .option("--revert", "also take its changes out of the tree, and leave everyone else's")
    .action(stopWork);
}

function stopWork(name: string, options: OutputOptions & { revert?: boolean }): Promise<void> {
  requireUserAndName("stop", name);
  return withSources(async (sources) => {
    const { master, records } = sources;
    const { session, intent } = await findTarget(sources, name, options.revert ?? false);
    const isAtWork = session ? isUnfinished(session) : isLive(intent);
    // What has ended already can still be taken out.
    const ended =
      options.revert && !isAtWork && (session ? summaryOf(records.sessions, session) : viewOf(intent));
    const view =
      ended ||
      (session ? await stopSession(records, session) : await stopIntent(master, records.workspace, intent));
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
  });
}

/**
 * The session or the intent to stop. A branch or a thread must have only one at work. With `revert`, its finished work
 * is a candidate too.
 */
async function findTarget(sources: Sources, name: string, revert: boolean): Promise<Target> {
  const { records } = sources;
  const targetOf = (intent: Intent): Target => {
    // A run has its intent's id, and is stopped as a session.
    const session = records.sessions.find(intent.id);
    return session ? { session } : { intent };
  };
  const meaning = await requireMeaning(sources, name, ["intent", "session"]);
  if (meaning.kind === "session") return { session: records.sessions.get(meaning.id) };
  if (meaning.kind === "intent") return targetOf(await intentOf(sources, meaning));

  // A subagent that shares its parent's worktree is stopped with it.
  const standsAlone = ({ id }: Intent): boolean =>
    revert || records.sessions.subagents.find(id)?.branch !== null;
  const intents = (await intentsOf(sources, meaning)).filter(revert ? isCounted : isLive).filter(standsAlone);
  const planless = sessionsOf(records, meaning).filter(
    (session) =>
      isUnfinished(session) && !intents.some((intent) => [intent.id, intent.session].includes(session.id)),
  );
  const targets: Target[] = [
    ...intents.map((intent) => ({ intent })),
    ...planless.map((session) => ({ session })),
  ];
  const { intent, session } =
    (await onlyOne(name, targets, (each) =>
      each.session ? sessionChoice(each.session) : choiceOf(each.intent),
    )) ?? {};
  return session ? { session } : targetOf(intent ?? (await intentOf(sources, meaning)));
}

async function stopIntent(
  master: MasterClient,
  clone: Clone,
  { id, owner }: Intent,
): Promise<{ id: string }> {
  // The log must not say that a process was ended if it cannot be.
  if (isRunning(clone, owner)) requireSignallable(owner);
  const intent = await master.request("stop", { idPrefix: id });
  await stopProcess(clone, intent.owner, TIME_TO_END_MS);
  const [ended = intent] = await master.request("status", { idPrefix: intent.id, all: true });
  return viewOf(ended);
}

/** Stops a session. tether's own agent is asked, never signalled: its process may be a library user's whole program. */
async function stopSession(records: Records, session: SessionRecord): Promise<{ id: string }> {
  const { sessions } = records;
  const id = nameForSession(records, session);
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
