import { countOf } from "../../core/quantities.ts";
import { redact } from "../../core/redaction.ts";
import { listSome, oneLine, shortId, unique } from "../../core/text.ts";
import type { Prospect } from "../../landing/queue/combining/preview.ts";
import type { Entry, Landing, Standing, Terms } from "../../landing/queue/entry.ts";
import { filesToCommit } from "../../landing/queue/joining/commit.ts";
import type { Work } from "../../landing/queue/joining/work.ts";
import { describeStanding, nextCommand, quote } from "../../landing/queue/wording.ts";
import type { Removal } from "../../landing/worktrees/remove.ts";
import { PROFILE_NAMES } from "../../profiles/classify.ts";
import type { Choice, LeftOut } from "../commands/land/choices.ts";
import { alignColumns, linesOf } from "./output.ts";

const MOST_NAMED = 10;
const LONGEST_SUBJECT = 60;

/** What `land --json` prints. These names are public: add to them, and never change one. */
export interface LandView {
  dry_run: boolean;
  base_branch: string;
  /** Where the base branch was and is, and the id by which `undo` takes that back. Null if it has not moved. */
  before: string | null;
  after: string | null;
  undo: string | null;
  /** Whether `after` has been pushed. In a dry run, whether anything would be. */
  pushed: boolean;
  /** In a dry run: the subjects of the base branch's own commits that would be pushed too. */
  also_pushed: string[];
  gates: string[];
  gate_runs: number;
  flaky_gates: string[];
  entries: LandedView[];
  left_out: LeftOut[];
}

interface LandedView {
  branch: string;
  /** `ready` is only in a dry run. */
  state: Standing["state"] | "ready";
  /** The state in words, to follow the branch's name. */
  description: string;
  intents: string[];
  summary: string | null;
  committed: string[];
  /** Untracked secret files, which are never committed. */
  not_committed: string[];
  commit: string | null;
  files: string[];
  /** The files in which a merge driver left its change out. */
  not_merged: string[];
  conflicts: string[];
  /** The failed gate's output, and the plans of the work that it met. */
  output: string | null;
  others: string[];
  next: string | null;
  removed: ("worktree" | "branch")[];
  why_kept: string | null;
}

export interface Outcome {
  entry: Entry;
  work: Work | undefined;
  removal: Removal | undefined;
  others: string[];
}

/** `unpushed` is what the base branch has and its remote lacks, if it would be pushed. */
export function previewOf(
  prospects: Prospect[],
  { work, leftOut }: Choice,
  terms: Terms,
  unpushed: string[] | undefined,
): LandView {
  const entries = prospects.map(({ branch, files, obstacle }): LandedView => {
    const blank = blankOf(
      branch,
      work.find((each) => each.branch === branch),
    );
    if (!obstacle) return { ...blank, files };
    const standing = { ...obstacle, others: [] };
    const against =
      obstacle.state === "conflict" && obstacle.withBatch ? "the work before it" : terms.baseBranch;
    return { ...blank, ...stateOf(standing, against) };
  });
  const unmoved = { before: null, after: null, undo: null, gate_runs: 0, flaky_gates: [] };
  return {
    dry_run: true,
    base_branch: terms.baseBranch,
    ...unmoved,
    pushed: unpushed !== undefined,
    also_pushed: unpushed ?? [],
    gates: unique([
      ...prospects.flatMap(({ queuedTerms }) => queuedTerms?.gates ?? []),
      ...terms.gates.map(redact),
    ]),
    entries,
    left_out: leftOut,
  };
}

export function landViewOf(
  outcomes: Outcome[],
  leftOut: LeftOut[],
  terms: Terms,
  landings: Landing[],
): LandView {
  const standings = outcomes.map(({ entry }) => entry.standing);
  const landed = standings.filter((standing) => standing.state === "landed");
  const ours = landings.filter(({ id }) => landed.some((each) => each.landing === id));
  const moves = ours.filter(({ before, after }) => before !== after);
  const last = moves.at(-1);
  const pushed = last ? last.isPushed : ours.some(({ isPushed }) => isPushed);
  // Entries that an earlier command left may have landed in a batch of their own, with other gates.
  const tested = landed.find(({ commit, gates }) => commit === last?.after && gates.length > 0);
  const gates = last ? (tested?.gates ?? []) : outcomes.flatMap(({ entry }) => entry.terms.gates);
  return {
    dry_run: false,
    base_branch: terms.baseBranch,
    before: moves[0]?.before ?? null,
    after: last?.after ?? null,
    undo: pushed ? null : (last?.id ?? null),
    pushed,
    also_pushed: [],
    gates: unique(gates),
    gate_runs: landings.reduce((runs, { gateRuns }) => runs + gateRuns, 0),
    flaky_gates: unique(landed.flatMap(({ flakyGates }) => flakyGates)),
    entries: outcomes.map(entryViewOf),
    left_out: leftOut,
  };
}

export function describePreview(view: LandView, terms: Terms): string[] {
  const { base_branch, entries, gates, left_out } = view;
  const rows = entries.map(({ branch, state, description, summary, files, committed }) => {
    const size = `${countOf(files.length, "file")}${committed.length > 0 ? `, ${committed.length} to commit first` : ""}`;
    return [`  ${branch}`, state === "ready" ? [size, summary].filter(Boolean).join(": ") : description];
  });
  return [
    `This would land on ${base_branch}${terms.squash ? ", as one commit each" : ""}:`,
    ...alignColumns(rows),
    ...entries.flatMap(describeSecrets),
    ...describeLeftOut(left_out),
    gates.length > 0
      ? `It moves ${base_branch} only as far as the combined result passes ${gates.map(quote).join(" and ")}.`
      : "Nothing would be tested, as there are no gates. Add --verify COMMAND, or `verify` in tether.yaml.",
    ...describePush(view, terms),
    ...(terms.keep
      ? []
      : [
          "Landed worktrees and branches that tether made are removed, with their build output, unless they are in use.",
        ]),
  ];
}

export function describeLanding(view: LandView): string[] {
  const { entries, base_branch, gates, flaky_gates } = view;
  // Entries that met a red base have one output between them.
  const isRepeat = (entry: LandedView): boolean =>
    entries.findLast(({ output }) => output === entry.output) !== entry;
  return [
    ...entries.flatMap((entry) => describeEntry(isRepeat(entry) ? { ...entry, output: null } : entry)),
    ...entries.flatMap(describeSecrets),
    ...describeLeftOut(view.left_out),
    ...flaky_gates.map((gate) => `${quote(gate)} failed and then passed on the same tree, so it is flaky.`),
    ...(entries.some(({ state }) => state === "red_base")
      ? [
          `No branch is to blame. Mend the gate or ${base_branch}, or land the branch that mends it, by its name.`,
        ]
      : []),
    ...(view.after ? describeMove(view, view.after) : [`${base_branch} has not moved.`]),
    ...(view.after && gates.length === 0
      ? ["Nothing was tested, as there are no gates. Add --verify COMMAND, or `verify` in tether.yaml."]
      : []),
  ];
}

export function describeLeftOut(leftOut: LeftOut[]): string[] {
  return leftOut.map(({ name, reason }) => `${name} is left out: ${reason}`);
}

function describePush({ base_branch, pushed, also_pushed }: LandView, terms: Terms): string[] {
  if (!pushed) return [];
  const why = terms.push ? "" : ", as the command that left work in the queue had asked";
  const lines = [`It pushes ${base_branch}${why}. That cannot be undone.`];
  if (also_pushed.length === 0) return lines;
  const subjects = listSome(
    also_pushed.map((subject) => `"${oneLine(subject, LONGEST_SUBJECT)}"`),
    MOST_NAMED,
  );
  return [
    ...lines,
    `${base_branch} has ${countOf(also_pushed.length, "commit")} that would be pushed too: ${subjects}.`,
  ];
}

function describeMove({ base_branch, gates, gate_runs, pushed, undo }: LandView, after: string): string[] {
  const tested = gates.length > 0 ? `, which passed the gates (${countOf(gate_runs, "run")})` : "";
  const sequel = undo
    ? `\`tether undo ${shortId(undo)}\` takes this back.`
    : pushed
      ? "It has been pushed."
      : "";
  return [`${base_branch} is at ${after.slice(0, 12)}${tested}. ${sequel}`.trim()];
}

function describeEntry({
  branch,
  state,
  description,
  removed,
  why_kept,
  not_merged,
  output,
  others,
  next,
}: LandedView): string[] {
  const removal =
    removed.length > 0 ? ` Its ${removed.join(" and ")} ${removed.length > 1 ? "were" : "was"} removed.` : "";
  const details = [
    ...(why_kept ? [`${removed.length > 0 ? "Its branch" : "It"} was kept, as ${why_kept}.`] : []),
    ...(not_merged.length > 0
      ? [`A merge driver left out its change to ${listSome(not_merged, MOST_NAMED)}, so its branch is kept.`]
      : []),
    ...linesOf(output ?? ""),
    ...others.map((other) => `Landed before it: ${other}`),
    ...(next ? [state === "waiting" ? `It lands with: ${next}` : `To have an agent mend it: ${next}`] : []),
  ];
  return [`${branch} ${description.replace(/\.?$/, ".")}${removal}`, ...details.map((line) => `  ${line}`)];
}

function describeSecrets({ branch, not_committed }: LandedView): string[] {
  if (not_committed.length === 0) return [];
  return [`${listSome(not_committed, MOST_NAMED)} on ${branch} may hold secrets, and stays uncommitted.`];
}

function entryViewOf({ entry, work, removal, others }: Outcome): LandedView {
  const { branch, standing, terms } = entry;
  const blank = blankOf(branch, work);
  const state = stateOf(standing, terms.baseBranch);
  return {
    ...blank,
    ...state,
    description: work ? state.description : describeLeftBehind(entry, state.description),
    committed: entry.tip === work?.tip ? [] : blank.committed,
    ...(standing.state === "landed" && {
      commit: standing.commit,
      files: standing.files,
      not_merged: standing.leftOut,
    }),
    others,
    next: nextCommand(
      entry,
      work?.intents.map(({ agent }) => agent).findLast((agent) => PROFILE_NAMES.includes(agent)),
    ),
    removed: (["worktree", "branch"] as const).filter((part) => removal?.[part] === "removed"),
    why_kept: entry.isOwnWorktree ? (removal?.whyKept ?? null) : null,
  };
}

function describeLeftBehind({ standing, terms }: Entry, description: string): string {
  const push = terms.push && standing.state === "landed" ? ", and was pushed as that command had asked" : "";
  return `was left in the queue by an earlier command. It ${description}${push}`;
}

function stateOf(
  standing: Standing,
  baseBranch: string,
): Pick<LandedView, "state" | "description" | "conflicts" | "output"> {
  return {
    state: standing.state,
    description: describeStanding(standing, baseBranch),
    conflicts: standing.state === "conflict" ? standing.files : [],
    output: "account" in standing ? standing.account : null,
  };
}

function blankOf(branch: string, work: Work | undefined): LandedView {
  return {
    branch,
    state: "ready",
    description: "would be tested and landed",
    intents: work?.intents.map(({ id }) => id) ?? [],
    summary: work?.intents[0]?.plan.summary ?? null,
    committed: work ? filesToCommit(work.uncommitted) : [],
    not_committed: work?.uncommitted.secret ?? [],
    ...{ commit: null, files: [], not_merged: [], conflicts: [], output: null, others: [], next: null },
    ...{ removed: [], why_kept: null },
  };
}
