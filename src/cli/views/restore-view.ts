import { listSome, shortId } from "../../core/text.ts";
import type { RestoredFile, RestoreView } from "../../protocol/snapshot-views.ts";
import { alignColumns } from "./output.ts";

const MOST_FILES = 50;

const REMARKS: Record<RestoredFile["how"], string> = {
  whole: "",
  both: " (newer lines in the same place stay too, so check it)",
  replaced: " (in place of a newer version)",
  left: " (some of it stays: it has been changed since, is not surely that work, or was not kept)",
  blocked: " (it could not be written: something is in its place, or it has just changed)",
};

/** What an undo or a revert has done. `lead` opens it, if any file was written. */
export function describeRestore(view: RestoreView, lead: string): string[] {
  if (!view.undo || view.files.every(({ change }) => change === "none"))
    return [`Nothing was changed in ${view.worktree}:`, ...listRestoredFiles(view)];
  return [
    `${lead}, in ${view.worktree}:`,
    ...listRestoredFiles(view),
    ...(view.staged?.length
      ? [
          `The index still has changes to ${listSome(view.staged, MOST_FILES)}. \`git reset -- FILE\` unstages one.`,
        ]
      : []),
    `\`tether undo ${shortId(view.undo)}\` takes this back.`,
  ];
}

/** The files, with those that need the user's attention first. */
export function listRestoredFiles({ files }: RestoreView): string[] {
  const shown = files
    .toSorted((a, b) => Number(a.how === "whole") - Number(b.how === "whole"))
    .slice(0, MOST_FILES);
  const rows = shown.map(({ path, change, how }) => [
    `  ${change === "none" ? "leave" : change}`,
    path + REMARKS[how],
  ]);
  return [
    ...alignColumns(rows),
    ...(files.length > MOST_FILES ? [`  and ${files.length - MOST_FILES} more`] : []),
  ];
}

export function hasFailed({ files }: RestoreView): boolean {
  return files.some(({ how }) => how === "left" || how === "blocked");
}
