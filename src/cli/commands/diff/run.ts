import { isatty } from "node:tty";
import { listSome } from "../../../core/text.ts";
import { withRecords } from "../../../harness/records.ts";
import { type Diff, diffOf } from "../../../landing/diff/diff.ts";
import { QueueStore } from "../../../landing/queue/store.ts";
import { tellUser, writeFully } from "../../../system/stdio.ts";
import { readCloneNow } from "../../named-work.ts";
import { type OutputOptions, print } from "../../views/output.ts";
import { pagePatch } from "../../views/patch-view.ts";
import { withMaster } from "../../with-master.ts";
import { findSubject, type Subject, untraceable } from "./subject.ts";

const MOST_FILES = 5;

export interface DiffOptions extends OutputOptions {
  stat?: boolean;
}

export async function run(name: string | undefined, options: DiffOptions): Promise<void> {
  const { here, baseBranch, subject } = await withMaster(async (master, workspace) => {
    const clone = await readCloneNow(master, workspace, "compare");
    return withRecords(clone.here, async ({ database }) => ({
      ...clone,
      subject: await findSubject(clone, new QueueStore(database), name),
    }));
  });
  const isForTerminal = isatty(1) && !options.json;
  const diff = await diffOf({ ...subject, here, baseBranch, format: formatOf(options, isForTerminal) });
  // Whatever the branch has that is unlanded is later work.
  if (subject.isOver && (!diff.hasLanded || diff.files.length === 0)) throw untraceable(subject.intent);

  if (options.json) return print(options, jsonOf(subject, diff, options), () => []);
  if (isForTerminal) await pagePatch(here, diff.output.toString());
  else writeFully(1, diff.output);
  for (const remark of remarksOn(subject, diff)) tellUser(remark);
}

function formatOf({ stat }: DiffOptions, isForTerminal: boolean): string[] {
  if (!stat) return isForTerminal ? ["--patch"] : ["--patch", "--binary"];
  return [isForTerminal ? `--stat=${process.stdout.columns || 80}` : "--stat"];
}

/** These names are public: add to them, and never change one. */
function jsonOf({ intent, source }: Subject, diff: Diff, { stat }: DiffOptions): object {
  return {
    intent: intent?.id ?? null,
    branch: source.branch,
    worktree: source.worktree,
    landed: diff.hasLanded,
    files: diff.files,
    left_out: { secrets: diff.secrets, others: diff.others, uncommitted: diff.operation !== null },
    patch: stat ? null : diff.output.toString(),
  };
}

function remarksOn({ label, source }: Subject, diff: Diff): string[] {
  const { files, hasLanded, baseBranch, secrets, others, operation } = diff;
  const remarks = [
    files.length === 0 && `${label} has no changes of its own.`,
    files.length > 0 && hasLanded && `these changes have landed on ${baseBranch}.`,
    operation && `${operation} is in progress in ${source.worktree}, so only what is committed is shown.`,
    secrets.length > 0 && `left out as untracked and secret: ${listSome(secrets, MOST_FILES)}.`,
    others.length > 0 && `left out as not changed by ${label}: ${listSome(others, MOST_FILES)}.`,
  ];
  return remarks.filter((remark) => typeof remark === "string");
}
