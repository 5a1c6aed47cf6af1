// Whether edits in one worktree merge with another intent's work in another.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../core/errors.ts";
import { unique } from "../../core/text.ts";
import type { Edit } from "../../intents/change.ts";
import { type EditWithFootprint, editOverlap } from "../../intents/verdicts/edit-overlaps.ts";
import type { OtherWork } from "../../intents/verdicts/other-work.ts";
import type { Overlap } from "../../intents/verdicts/plan-overlaps.ts";
import { readContent } from "../../system/files.ts";
import { stashesOn } from "../../system/git/git.ts";
import { currentBranch } from "../../system/git/head.ts";
import {
  committable,
  conflictingFiles,
  descendingFrom,
  type MergeSide,
} from "../../system/git/merge-trial.ts";
import type { DraftFiles, ScratchStore } from "../../system/git/scratch-store.ts";
import { commitOfStash } from "../finished/stashed-work.ts";
import { commitOfWork } from "../finished/work-in-git.ts";
import { SharedLayers, type Side } from "./shared-layers.ts";

/**
 * A trial merge of `edits`, which are all in `worktree`. If they are `written`, the files already hold them.
 */
export class MergeCheck {
  private readonly scratch: ScratchStore;
  private readonly worktree: string;
  private readonly edits: EditWithFootprint[];
  private readonly written: boolean;
  private readonly sharedLayers: SharedLayers;
  private ours: Promise<MergeSide> | undefined;

  constructor(scratch: ScratchStore, worktree: string, edits: EditWithFootprint[], written: boolean) {
    this.scratch = scratch;
    this.worktree = worktree;
    this.edits = edits;
    this.written = written;
    this.sharedLayers = new SharedLayers(scratch, worktree);
  }

  async against(otherWork: OtherWork): Promise<Overlap[]> {
    const elsewhere = unique([...otherWork.footprints, ...otherWork.edits].map(({ worktree }) => worktree));
    const overlaps: Overlap[] = [];
    for (const worktree of elsewhere.filter((each) => each !== this.worktree)) {
      const files = [...otherWork.footprints, ...otherWork.edits].filter(
        (each) => each.worktree === worktree,
      );
      const theirs = unique(files.map(({ path }) => path));
      const unknown = [...(this.written ? [] : this.edits), ...otherWork.edits].filter(isUnknown);
      const unjudged = (why: string, among: Edit[]): Overlap[] =>
        this.edits
          .filter(({ path }) => theirs.includes(path) && among.some((edit) => edit.path === path))
          .map((edit) => ({
            ...editOverlap(edit, `also changes ${edit.path}, and ${why}`),
            merge: "unknown",
          }));
      try {
        const conflicting = await this.conflictsWith(otherWork, worktree, theirs);
        overlaps.push(
          ...unjudged("there is no telling whether the edits merge", unknown),
          ...this.edits
            .filter(({ path }) => conflicting.includes(path))
            .map(
              (edit): Overlap => ({
                ...editOverlap(edit, `has changes that git cannot merge with this edit to ${edit.path}`),
                merge: "fails",
              }),
            ),
        );
      } catch (error) {
        overlaps.push(...unjudged(`git could not try the merge (${messageOf(error)})`, this.edits));
      }
    }
    return overlaps;
  }

  private async conflictsWith(otherWork: OtherWork, worktree: string, files: string[]): Promise<string[]> {
    this.ours ??= snapshotOfEdits(this.scratch, this.worktree, this.edits, this.written);
    const [ours, commits] = await allSettled(this.ours, this.snapshotTheirs(otherWork, worktree, files));
    const conflicting: string[] = [];
    const finished = otherWork.against === "unmerged" ? otherWork.other.unmerged : [];
    const { branch } = finished.find((each) => each.worktree === worktree) ?? {
      branch: await currentBranch(worktree),
    };
    for (const commit of ours.files.length > 0 ? commits : []) {
      conflicting.push(...(await this.tryMerge(ours, { commit, worktree, branch }, files)));
    }
    return conflicting;
  }

  /** Merges from the work that both sides have, whether or not their histories show it. */
  private async tryMerge(ours: MergeSide, theirs: Side, files: string[]): Promise<string[]> {
    const { scratch, worktree } = this;
    const here = { commit: ours.commit, worktree, branch: await currentBranch(worktree) };
    const shared = await this.sharedLayers.between(here, theirs);
    const [ourCommit, commit] = await allSettled(
      descendingFrom(scratch, worktree, ours.commit, shared),
      descendingFrom(scratch, worktree, theirs.commit, shared),
    );
    return conflictingFiles(scratch, worktree, { ...ours, commit: ourCommit }, { commit, files });
  }

  /** One commit for each way that the other's files may be about to look. */
  private async snapshotTheirs(otherWork: OtherWork, worktree: string, files: string[]): Promise<string[]> {
    if (otherWork.against === "unmerged") {
      const work = otherWork.other.unmerged.find((each) => each.worktree === worktree);
      const commit =
        work && (await commitOfWork(this.scratch, this.worktree, work, { withOtherDirtyFiles: true }));
      const stashed = work?.stash && (await commitOfStash(this.scratch, this.worktree, work.stash));
      return [commit || [], stashed || []].flat();
    }
    if (!existsSync(worktree)) return [];
    const unwritten = otherWork.edits.filter(
      (edit) => edit.worktree === worktree && !isUnknown(edit) && !isOnDisk(edit),
    );
    // Subagents may each be about to edit one file, and no draft holds the other's edit.
    const isShared = unique(unwritten.map(({ path }) => path)).length < unwritten.length;
    // Stashing, running the tests and popping is routine, and the work is no less live meanwhile.
    const { branch, createdAt } = otherWork.other;
    const commits = worktree === otherWork.other.worktree ? await stashesOn(worktree, branch, createdAt) : [];
    for (const edits of isShared ? unwritten.map((edit) => [edit]) : [unwritten]) {
      commits.push(
        await this.scratch.commit({ worktree, files, withOtherDirtyFiles: true, drafts: draftsOf(edits) }),
      );
    }
    return commits;
  }
}

/** The worktree as it will be after these edits, and those of their files that a commit could hold. */
export async function snapshotOfEdits(
  scratch: ScratchStore,
  worktree: string,
  edits: Edit[],
  written: boolean,
): Promise<MergeSide> {
  const paths = edits.map(({ path }) => path);
  const files = await committable(worktree, paths);
  const drafts = draftsOf(written ? [] : edits.filter(({ path }) => files.includes(path)));
  return { commit: await scratch.commit({ worktree, files, withOtherDirtyFiles: true, drafts }), files };
}

function isUnknown({ after }: Edit): boolean {
  return after === "unknown";
}

function draftsOf(edits: Edit[]): DraftFiles {
  return new Map(edits.filter((edit) => !isUnknown(edit)).map(({ path, after }) => [path, after]));
}

function isOnDisk({ worktree, path, after }: Edit): boolean {
  const [now, draft] = [join(worktree, path), after].map((file) => file && readContent(file, Infinity));
  return Buffer.isBuffer(now) && Buffer.isBuffer(draft) ? now.equals(draft) : now === draft;
}

/** Awaits both, even if one fails, so that no git still runs in a scratch folder when it is removed. */
async function allSettled<A, B>(a: Promise<A>, b: Promise<B>): Promise<[A, B]> {
  await Promise.allSettled([a, b]);
  return [await a, await b];
}
