import type { Command } from "commander";
import { formatDuration } from "../../core/quantities.ts";
import { listSome, shortId, truncate } from "../../core/text.ts";
import { type Records, withRecords } from "../../harness/records.ts";
import { summaryOf } from "../../harness/summary.ts";
import { FLAWS } from "../../intents/flaw-wording.ts";
import type { Intent } from "../../intents/intent.ts";
import { type IntentView, viewOf } from "../../intents/intent-view.ts";
import { describeMergeState, type MergeState, NO_MERGE_STATE } from "../../intents/merge-state.ts";
import { WAITING_FOR } from "../../intents/pause-wording.ts";
import { isInThisClone, placesOf } from "../../intents/work-places.ts";
import { type EntryView, viewQueue } from "../../landing/queue/view.ts";
import type { MasterClient } from "../../protocol/client.ts";
import { askMergeStates } from "../../protocol/work-requests.ts";
import { describeChoices, describeConflict } from "../../session/user-messages.ts";
import { isWrapped } from "../../system/nesting.ts";
import { livenessOf } from "../../system/processes.ts";
import { addJsonCommand } from "../declarations.ts";
import { findWork, type IntentsAndSessions } from "../find-work.ts";
import { knownAgents } from "../known-agents.ts";
import { alignColumns, labelled, type OutputOptions, print } from "../views/output.ts";
import { describeSession, tabulateSessions } from "../views/session-view.ts";
import { withMaster } from "../with-master.ts";

const MERGE_STATES_PATIENCE_MS = 10_000;

type WorkView = IntentView & MergeState;

export function declare(program: Command): void {
  addJsonCommand(program, "status [id]", "show who is working, and who waits for whom", "status --all")
    .option("--all", "include intents that have ended, and the last branches to land")
    .action(status);
}

function status(id: string | undefined, options: OutputOptions & { all?: boolean }): Promise<void> {
  return withMaster(async (master, { worktree }) => {
    // The master comes first, so that one of another release is found before its database is touched.
    const { process: daemon, version } = await master.connect();
    await withRecords(worktree, async (records) => {
      const found = id
        ? await findWork(master, records, id)
        : await listWork(master, records, options.all ?? false);
      const hasWork = found.intents.some((intent) => placesOf(intent).length > 0);
      const states = hasWork ? await askMergeStates(master, MERGE_STATES_PATIENCE_MS) : undefined;
      const workViewOf = (intent: Intent): WorkView => ({
        ...viewOf(intent),
        ...(states?.get(intent.id) ?? NO_MERGE_STATE),
      });
      const intents = found.intents.map(workViewOf);
      const sessions = found.sessions.map((session) => summaryOf(records.sessions, session));
      const landedSince = id || options.all ? 0 : Number.POSITIVE_INFINITY;
      const queue = (
        await viewQueue(records, { intents: found.intents, agents: knownAgents, landedSince })
      ).filter((entry) => !id || intents.some((intent) => entry.intents.includes(intent.id)));
      const team = master.team ? { url: master.team.url, repository: master.team.repository } : null;
      print(options, { master: { pid: daemon.pid, version }, team, intents, sessions, queue }, () => {
        const parts = id
          ? [
              ...sessions.map(describeSession),
              ...found.intents.map((each) => describeIntent(each, workViewOf(each))),
            ]
          : [
              ...(intents.length > 0 ? [tabulateIntents(intents)] : []),
              ...(sessions.length > 0 ? [tabulateSessions(sessions)] : []),
            ];
        if (queue.length > 0) parts.push(tabulateQueue(queue));
        if (parts.length === 0) return ["Nobody is working here. Start an agent with `tether wrap claude`."];
        return parts.flatMap((part, index) => (index > 0 ? ["", ...part] : part));
      });
    });
  });
}

/** The intents, and the unfinished sessions of tether's own agent. A wrapped command is shown by its intent alone. */
async function listWork(
  master: MasterClient,
  { sessions }: Records,
  all: boolean,
): Promise<IntentsAndSessions> {
  return {
    intents: await master.request("status", { all }),
    sessions: sessions.unfinished().filter(({ kind }) => kind !== "wrap"),
  };
}

function tabulateIntents(intents: WorkView[]): string[] {
  const onTeam = (cell: string): string[] => (intents.some(({ developer }) => developer) ? [cell] : []);
  const [heading = "", ...rows] = alignColumns([
    ["ID", "STATE", ...onTeam("DEVELOPER"), "AGENT", "BRANCH", "PLAN"],
    ...intents.map((intent) => [
      shortId(intent.id),
      stateOf(intent),
      ...onTeam(intent.developer ?? ""),
      intent.agent,
      intent.branch ?? "-",
      truncate(intent.summary, 100),
    ]),
  ]);
  const indented = (line: string): string => `          ${line}`;
  return [
    heading,
    ...intents.flatMap((intent, index) => [
      rows[index] ?? "",
      ...[...explainWork(intent), ...explainHold(intent), ...explainConflicts(intent)].map(indented),
    ]),
  ];
}

function tabulateQueue(queue: EntryView[]): string[] {
  return alignColumns([
    ["QUEUE", "BRANCH", "STATE"],
    ...queue.flatMap(({ position, branch, description, next }) => [
      [String(position ?? "-"), branch, description],
      ...(next && !isWrapped() ? [["", "", `next: ${next}`]] : []),
    ]),
  ]);
}

function describeIntent(stored: Intent, intent: WorkView): string[] {
  return alignColumns([
    ["id", intent.id],
    ["state", stateOf(intent)],
    ...labelled("developer", intent.developer ? [intent.developer] : []),
    [
      "agent",
      isInThisClone(intent) && livenessOf(stored.owner) === "alive"
        ? `${intent.agent}, under process ${intent.pid}`
        : intent.agent,
    ],
    ["worktree", intent.branch ? `${intent.worktree} (${intent.branch})` : intent.worktree],
    ["plan", intent.summary],
    ...labelled("steps", intent.steps),
    ...labelled("claims", intent.claims),
    ...labelled("changed", [listSome(intent.changed_files, 20)].filter(Boolean)),
    ...labelled("work", explainWork(intent)),
    ...labelled("hold", explainHold(intent)),
    ...labelled("conflict", explainConflicts(intent)),
  ]);
}

function stateOf({ state, idle, paused, held_since }: IntentView): string {
  if (held_since) return `held ${formatDuration(Date.now() - Date.parse(held_since))}`;
  if (paused) return `${state}, paused`;
  return idle ? `${state}, idle` : state;
}

function explainWork(intent: WorkView): string[] {
  // The merge state already says how the gates ran.
  const flaw = intent.flaw && intent.flaw !== "failed_gates" ? [FLAWS[intent.flaw]] : [];
  return [[...flaw, ...describeMergeState(intent)].join(", ")].filter(Boolean);
}

function explainConflicts({ conflicts_with }: IntentView): string[] {
  return conflicts_with.map(
    ({ intent, agent, branch, files, certain }) =>
      `${certain ? "conflicts" : "may conflict"} with ${agent} ${shortId(intent)}${branch ? ` on ${branch}` : ""} in ${listSome(files, 3)}`,
  );
}

function explainHold(intent: IntentView): string[] {
  const { id, conflicts, paused, blocked_by_base: base } = intent;
  if (paused) return [WAITING_FOR[paused]];
  const reasons = conflicts.map((conflict) => `held by ${describeConflict(conflict)}`);
  if (base) reasons.push(`held by commits that it lacks: ${base.branch} ${truncate(base.evidence, 160)}`);
  if (reasons.length === 0 || isWrapped() || !isInThisClone(intent)) return reasons;
  const choices =
    conflicts.length > 0
      ? describeChoices(id, conflicts)
      : `\`tether sync ${shortId(id)}\` brings them in, or says what is in the way. To go on without them, run \`tether allow ${shortId(id)}\`.`;
  return [...reasons, choices];
}
