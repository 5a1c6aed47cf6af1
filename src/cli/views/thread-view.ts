// A thread in words.

import { formatDuration } from "../../core/quantities.ts";
import { listSome, shellWord, shortId, truncate } from "../../core/text.ts";
import type { Episode } from "../../memory/episodes/episode.ts";
import { type Thread, unresolvedFailures } from "../../memory/threads/thread.ts";
import type { ThreadStep } from "../../memory/threads/thread-schema.ts";
import { alignColumns, labelled } from "./output.ts";

/** How many entries are shown of a list that is only history. */
const LATEST_SHOWN = 5;

export function tabulateThreads(threads: Thread[]): string[] {
  return alignColumns([
    ["THREAD", "STATE", "BRANCH", "VERIFIED", "FAILURES", "IDLE", "OBJECTIVE"],
    ...threads.map((thread) => {
      const steps = thread.steps.filter(({ state }) => state !== "superseded");
      const verified = steps.filter(({ state }) => state === "verified");
      return [
        shortId(thread.id),
        thread.state,
        thread.branch ?? "-",
        steps.length > 0 ? `${verified.length}/${steps.length}` : thread.verification ? "yes" : "no",
        String(unresolvedFailures(thread).length),
        formatDuration(Date.now() - thread.updatedAt),
        truncate(thread.objective, 70),
      ];
    }),
  ]);
}

export function describeThread(thread: Thread, episodes: Episode[]): string[] {
  const { branch, worktree, verification } = thread;
  const rows = <T>(label: string, entries: T[], line: (entry: T) => string): string[][] =>
    labelled(label, entries.map(line));
  return alignColumns([
    ["id", thread.id],
    ["state", `${thread.state}, at version ${thread.version}`],
    ["worktree", branch ? `${worktree} (${branch})` : worktree],
    ["objective", thread.objective],
    ...labelled("requirements", thread.requirements),
    ...rows("steps", thread.steps, describeStep),
    ...(verification
      ? [["verified", `${ago(verification.at)}, with ${verification.commands.join(", ")}`]]
      : []),
    ...rows("decisions", thread.decisions, ({ text }) => text),
    ...rows("failures", thread.failures, ({ text, resolvedAt }) =>
      resolvedAt === null ? text : `[resolved] ${text}`,
    ),
    ...rows(
      "evidence",
      thread.evidence.slice(-LATEST_SHOWN),
      ({ command, outcome, tree, at }) => `${ago(at)}: [${outcome}] ${command}${idInBrackets("tree", tree)}`,
    ),
    ...rows(
      "checkpoints",
      thread.checkpoints.slice(-LATEST_SHOWN),
      ({ text, commit, at }) => `${ago(at)}: ${text || "no note"}${idInBrackets("commit", commit)}`,
    ),
    ...rows(
      "handoffs",
      thread.handoffs.slice(-LATEST_SHOWN),
      ({ text, sessionId, at }) =>
        `${ago(at)}: ${truncate(text, 300) || "no note"}${idInBrackets("session", sessionId)}`,
    ),
    ...labelled("files", [listSome(thread.files, 20)].filter(Boolean)),
    ...rows(
      "episodes",
      episodes,
      ({ id, sessionId, outcome, prompt }) =>
        `${shortId(id)} [${outcome ?? "active"}] ${truncate(prompt, 70)}${idInBrackets("session", sessionId)}`,
    ),
    ...rows(
      "transitions",
      thread.transitions.slice(-LATEST_SHOWN),
      ({ to, reason, at }) => `${ago(at)}: ${to}, as ${reason}`,
    ),
  ]);
}

export function describeUpdate(
  { id, version, state }: Thread,
  outcome: string,
  name = shortId(id),
): string[] {
  const advice = `It is dormant, so no session gets it. Run \`tether thread resume ${shellWord(name)}\` to change that.`;
  return [`Thread ${shortId(id)} ${outcome} (version ${version}).`, ...(state === "dormant" ? [advice] : [])];
}

function describeStep({ id, state, required, text }: ThreadStep): string {
  return `${id} [${state}${required ? "" : ", optional"}] ${text}`;
}

function idInBrackets(kind: string, id: string | null): string {
  return id === null ? "" : ` (${kind} ${shortId(id)})`;
}

function ago(at: number): string {
  return `${formatDuration(Date.now() - at)} ago`;
}
