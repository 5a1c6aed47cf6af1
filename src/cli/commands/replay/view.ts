// A run and its replay, side by side.
import { formatCount, formatDuration } from "../../../core/quantities.ts";
import { listSome, oneLine } from "../../../core/text.ts";
import type { ComparedRun } from "../../../harness/replay/comparison.ts";
import { FRICTION } from "../../../store/record.ts";
import { alignColumns } from "../../views/output.ts";

const CELL_LENGTH = 45;

const ROWS: Record<string, (run: ComparedRun) => string> = {
  model: ({ models }) => models.join(", "),
  state: ({ state, failure }) => (failure ? `${state} (${failure})` : state),
  gates: ({ gates }) => gates ?? "none ran",
  steps: ({ steps }) => formatCount(steps),
  tokens: ({ tokens }) => formatCount(tokens.input + tokens.output),
  time: ({ duration_ms }) => formatDuration(duration_ms),
  friction: ({ friction }) =>
    FRICTION.flatMap((kind) => (friction[kind] > 0 ? `${friction[kind]} ${kind}` : [])).join(", ") || "none",
  "your messages": ({ messages }) => formatCount(messages),
  changed: ({ changed_files }) => (changed_files ? listSome(changed_files, 2) || "nothing" : "not known"),
  "last words": ({ result, question, error }) => result ?? question ?? error ?? "",
};

export function sideBySide(runs: ComparedRun[], names: string[]): string[] {
  const rows = Object.entries(ROWS).map(([label, cellOf]) => [
    label,
    ...runs.map((run) => oneLine(cellOf(run), CELL_LENGTH) || "-"),
  ]);
  return alignColumns([["", "ORIGINAL", "REPLAY"], ["name", ...names], ...rows]);
}
