// The status in words.
import { formatDuration } from "../../../core/quantities.ts";
import { listSome, shortId, truncate } from "../../../core/text.ts";
import { FLAWS } from "../../../intents/flaw-wording.ts";
import type { Intent } from "../../../intents/intent.ts";
import type { IntentView } from "../../../intents/intent-view.ts";
import { describeMergeState } from "../../../intents/merge-state.ts";
import { WAITING_FOR } from "../../../intents/pause-wording.ts";
import { isInThisClone } from "../../../intents/work-places.ts";
import type { EntryView } from "../../../landing/queue/view.ts";
import { describeChoices, describeConflict } from "../../../session/user-messages.ts";
import { isWrapped } from "../../../system/nesting.ts";
import { livenessOf } from "../../../system/processes.ts";
import { nameForIntent } from "../../names/intents.ts";
import { summariseClaims } from "../../views/claims-view.ts";
import { alignColumns, type Line, labelled, type Style, styled } from "../../views/output.ts";
import { describeSession, tabulateSessions } from "../../views/session-view.ts";
import type { Status, Work, WorkView } from "./reading.ts";
import { type Scope, workAt } from "./scope.ts";

const INDENT = " ".repeat(10);

interface WorkRow {
  intent: Intent;
  line: Line;
  details: string[];
  /** The commands that would end its hold. */
  advice: string[];
}

export function describeStatus(status: Status): Line[] {
  const parts = status.scope.kind === "work" ? describeEach(status) : tabulateAll(status);
  if (parts.length === 0) return [describeNobody(status.scope)];
  return parts.flatMap((part, index) => (index > 0 ? ["", ...part] : part));
}

export function describeNobody(scope: Scope): string {
  if (scope.kind === "all") return "Nobody is working here. Start an agent with `tether wrap claude`.";
  if (scope.kind === "work") return "Nobody is working on that.";
  return `Nobody is working in ${scope.path === "." ? scope.worktree : scope.path}.`;
}

export function tabulateWork({ work, scope, counted }: Status): { heading: string; rows: WorkRow[] } {
  const onTeam = (cell: string): string[] => (work.some(({ view }) => view.developer) ? [cell] : []);
  const [heading = "", ...lines] = alignColumns([
    ["ID", "STATE", ...onTeam("DEVELOPER"), "AGENT", "BRANCH", "PLAN"],
    ...work.map(({ view }) => [
      shortId(view.id),
      stateOf(view),
      ...onTeam(view.developer ?? ""),
      view.agent,
      view.branch ?? "-",
      truncate(view.summary, 100),
    ]),
  ]);
  const rows = work.map(({ intent, view }, index) => {
    const there = scope.kind === "path" ? summariseClaims(workAt(intent, scope)).join(", ") : "";
    return {
      intent,
      line: withStateInColour(lines[index] ?? "", view),
      details: [
        there && `here: ${there}`,
        ...explainWork(view),
        ...explainHold(view),
        ...explainConflicts(view),
      ].filter(Boolean),
      advice: adviseOnHold(view, counted),
    };
  });
  return { heading, rows };
}

/** The tables of the sessions and of the queue, where they have any rows. */
export function tabulateOthers({ sessions, queue }: Status): Line[][] {
  return [
    ...(sessions.length > 0 ? [tabulateSessions(sessions)] : []),
    ...(queue.length > 0 ? [tabulateQueue(queue)] : []),
  ].map(withHeading);
}

function tabulateAll(status: Status): Line[][] {
  const { heading, rows } = tabulateWork(status);
  const lines = rows.flatMap(({ line, details, advice }): Line[] => [
    line,
    ...[...details, ...advice].map((text) => INDENT + text),
  ]);
  return [...(rows.length > 0 ? [[[styled("bold", heading)], ...lines]] : []), ...tabulateOthers(status)];
}

function describeEach(status: Status): Line[][] {
  return [
    ...status.sessions.map(({ summary, name }) => describeSession(summary, name)),
    ...status.work.map((work) => describeWork(work, status.counted)),
    ...tabulateOthers({ ...status, sessions: [] }),
  ];
}

function withHeading([heading = "", ...rows]: string[]): Line[] {
  return [[styled("bold", heading)], ...rows];
}

function withStateInColour(line: string, view: IntentView): Line {
  const style = styleOf(view);
  // The state is the second column, and has no two spaces in a row.
  const [, before = "", state = "", after = ""] = /^(\S+ +)(.+?)( {2}.*|)$/s.exec(line) ?? [];
  return style ? [before, styled(style, state), after] : line;
}

/** Red and yellow need the user, green is at work, and cyan can land. */
function styleOf({ state, held_since, paused, flaw, conflicts_with }: IntentView): Style | undefined {
  if (held_since || paused) return "yellow";
  if (flaw || conflicts_with.some(({ certain }) => certain)) return "red";
  if (state === "active") return "green";
  return state === "unmerged" ? "cyan" : undefined;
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

function describeWork({ intent: stored, view: intent }: Work, counted: Intent[]): Line[] {
  const [id = "", state = "", ...rest] = alignColumns([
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
    ...labelled("claims", summariseClaims(intent.claims)),
    ...labelled("changed", [listSome(intent.changed_files, 20)].filter(Boolean)),
    ...labelled("work", explainWork(intent)),
    ...labelled("hold", [...explainHold(intent), ...adviseOnHold(intent, counted)]),
    ...labelled("conflict", explainConflicts(intent)),
  ]);
  return [id, withStateInColour(state, intent), ...rest];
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

function explainHold({ conflicts, paused, blocked_by_base: base }: IntentView): string[] {
  if (paused) return [WAITING_FOR[paused]];
  const reasons = conflicts.map((conflict) => `held by ${describeConflict(conflict)}`);
  if (base) reasons.push(`held by commits that it lacks: ${base.branch} ${truncate(base.evidence, 160)}`);
  return reasons;
}

function adviseOnHold(intent: IntentView, counted: Intent[]): string[] {
  const { id, conflicts, paused, blocked_by_base: base } = intent;
  if (paused || isWrapped() || !isInThisClone(intent)) return [];
  const nameOf = (each: string): string => nameForIntent(each, counted);
  if (conflicts.length > 0) return [describeChoices(id, conflicts, { nameOf })];
  const name = nameOf(id);
  const advice = `\`tether sync ${name}\` brings them in, or says what is in the way. To go on without them, run \`tether allow ${name}\`.`;
  return base ? [advice] : [];
}
