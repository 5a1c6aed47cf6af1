// Which of others' work an agent may not stage, commit or rewrite.
//
// Live work is never its to take. Finished work has nobody left to commit it, so the user must be able to ask an
// agent to. That is allowed when it is plainly meant: the agent has nothing of its own to mix it with, or it has
// been told whose the work is and asks for just that.
import { resolve } from "node:path";
import type { CommitCheck, GitStep, TakenWork } from "../../intents/git-steps.ts";

export interface Committer {
  steps: GitStep[];
  /** The command may write files of its own before it commits. */
  mayWrite: boolean;
  /** It has made a commit in this session, so it may take another's for that. */
  hasCommitted: boolean;
  /** The files and commits that it has been told are finished work of another's. */
  told: ReadonlySet<string>;
}

export function forbiddenWork(
  { taken, ownFiles, mixedFiles }: CommitCheck,
  committer: Committer,
): TakenWork[] {
  const { steps, mayWrite, hasCommitted, told } = committer;
  const hasOwnChanges = mayWrite || ownFiles.length + mixedFiles.length > 0;
  const named = new Set(
    steps.flatMap((step) =>
      step.kind === "stage" || step.kind === "commit"
        ? step.pathspecs.map((path) => resolve(step.folder, path))
        : [],
    ),
  );
  const isMeant = ({ files, commits }: TakenWork): boolean =>
    files.every((file) => !hasOwnChanges || (told.has(file) && named.has(file))) &&
    commits.every((commit) => !(hasOwnChanges || hasCommitted) || told.has(commit));
  return taken.filter((work) => work.isLive || !isMeant(work));
}
