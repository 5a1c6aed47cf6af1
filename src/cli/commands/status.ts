import { listSome, shortId, truncate } from "../../core/text.ts";
import { describeChoices, describeConflict } from "../../session/user-messages.ts";
import { isWrapped } from "../../system/nesting.ts";
import { type IntentView, viewOf } from "../intent-view.ts";
import { alignColumns, formatDuration, labelled, type OutputOptions, print } from "../output.ts";
import { withMaster } from "../with-master.ts";

export function status(id: string | undefined, options: OutputOptions & { all?: boolean }): Promise<void> {
  return withMaster(async (master) => {
    const found = await master.request("status", { idPrefix: id || undefined, all: options.all ?? false });
    const intents = found.map(viewOf);
    const { process: daemon, version } = await master.connect();
    print(options, { master: { pid: daemon.pid, version }, intents }, () => {
      if (intents.length === 0) return ["Nobody is working here. Start an agent with `tether wrap claude`."];
      return id ? intents.flatMap(describeInFull) : tabulate(intents);
    });
  });
}

function tabulate(intents: IntentView[]): string[] {
  const [heading = "", ...rows] = alignColumns([
    ["ID", "STATE", "AGENT", "BRANCH", "PLAN"],
    ...intents.map((intent) => [
      shortId(intent.id),
      stateOf(intent),
      intent.agent,
      intent.branch ?? "-",
      truncate(intent.summary, 100),
    ]),
  ]);
  const indented = (line: string): string => `          ${line}`;
  return [
    heading,
    ...intents.flatMap((intent, index) => [rows[index] ?? "", ...explainHold(intent).map(indented)]),
  ];
}

function describeInFull(intent: IntentView): string[] {
  return alignColumns([
    ["id", intent.id],
    ["state", stateOf(intent)],
    ["agent", `${intent.agent}, under process ${intent.pid}`],
    ["worktree", intent.branch ? `${intent.worktree} (${intent.branch})` : intent.worktree],
    ["plan", intent.summary],
    ...labelled("steps", intent.steps),
    ...labelled("claims", intent.claims),
    ...labelled("changed", [listSome(intent.changed_files, 20)].filter(Boolean)),
    ...labelled("hold", explainHold(intent)),
  ]);
}

function stateOf({ state, idle, held_since }: IntentView): string {
  if (held_since) return `held ${formatDuration(Date.now() - Date.parse(held_since))}`;
  return idle ? `${state}, idle` : state;
}

function explainHold({ id, conflicts }: IntentView): string[] {
  const reasons = conflicts.map((conflict) => `held by ${describeConflict(conflict)}`);
  return reasons.length === 0 || isWrapped() ? reasons : [...reasons, describeChoices(id)];
}
