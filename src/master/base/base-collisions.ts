// Whether a plan or an edit collides with commits on the base branch that its worktree lacks. It is asked before
// every change, so while no branch has moved, a worktree that is not behind costs a few `stat` calls.
import { isDeepStrictEqual } from "node:util";
import type { Edit } from "../../intents/change.ts";
import { type Claim, claimedFiles } from "../../intents/claim.ts";
import type { BaseCollision } from "../../intents/verdict.ts";
import type { PlanContext, Registry } from "../../registry/registry.ts";
import { sharedFileMatcher } from "../../registry/shared-files.ts";
import { baseStamp } from "../../system/git/base-stamp.ts";
import { operationIn } from "../../system/git/operations.ts";
import type { Logger } from "../../system/logger.ts";
import { homeOf } from "../../system/workspace.ts";
import { BaseChanges } from "./base-changes.ts";
import { findBrokenUse } from "./broken-uses.ts";
import { findMissingTips } from "./missing-tips.ts";
import { findPlannedCollision } from "./planned.ts";
import { findUnjudged, findUnmergeable } from "./unmergeable.ts";

const MOST_WORKTREES_KEPT = 64;

export interface BaseCollisionParts {
  registry: Registry;
  /** The clone's git folder. Absent outside git. */
  gitFolder: string | undefined;
  log: Logger;
}

export interface BaseQuestion {
  worktree: string;
  /** The `base_branch` setting. */
  baseBranch: string | null;
  /** The intent's claims, planned and seen. */
  claims: Claim[];
  /** The call's announced edits in this worktree. */
  edits: Edit[];
  context: PlanContext;
}

/** What a worktree lacked when its branches had this stamp. */
interface Reading {
  stamp: string;
  changes: Promise<BaseChanges[]>;
}

export class BaseCollisions {
  private readonly parts: BaseCollisionParts;
  /** By worktree, the one that was read longest ago first. */
  private readonly readings = new Map<string, Reading>();

  constructor(parts: BaseCollisionParts) {
    this.parts = parts;
  }

  /** The first collision. If git cannot say what the worktree lacks, that is logged, and there is none. */
  async find(question: BaseQuestion): Promise<BaseCollision | null> {
    const { gitFolder, log } = this.parts;
    if (!gitFolder) return null;
    try {
      const lacking = await this.changesLackedBy(question, gitFolder);
      if (lacking.length === 0 || operationIn(question.worktree)) return null;
      for (const base of lacking) {
        const evidence = await evidenceAgainst(base, question);
        if (evidence) return { branch: base.missing.branch, tip: base.missing.tip, evidence };
      }
    } catch (error) {
      this.readings.delete(question.worktree);
      log.warn({ err: error }, "could not compare a worktree with the base branch");
    }
    return null;
  }

  private changesLackedBy({ worktree, baseBranch }: BaseQuestion, gitFolder: string): Promise<BaseChanges[]> {
    const stamp = baseStamp(worktree, baseBranch);
    const last = this.readings.get(worktree);
    if (last?.stamp === stamp) return last.changes;

    const read = async (): Promise<BaseChanges[]> => {
      const known = (await last?.changes.catch(() => [])) ?? [];
      const parts = { registry: this.parts.registry, gitFolder };
      const tips = await findMissingTips(worktree, homeOf(gitFolder), baseBranch);
      return Promise.all(
        tips.map(
          (missing) =>
            known.find((each) => isDeepStrictEqual(each.missing, missing)) ??
            BaseChanges.read(parts, worktree, missing),
        ),
      );
    };
    const changes = read();
    this.readings.delete(worktree);
    this.readings.set(worktree, { stamp, changes });
    for (const old of [...this.readings.keys()].slice(0, -MOST_WORKTREES_KEPT)) this.readings.delete(old);
    return changes;
  }
}

/** A plan is judged by its symbols. What is written, or about to be, is judged by a merge and by what it uses. */
async function evidenceAgainst(
  base: BaseChanges,
  { claims, edits, context }: BaseQuestion,
): Promise<string | undefined> {
  if (base.files.size === 0) return undefined;
  const isShared = sharedFileMatcher(context.sharedFiles);
  const planned = claims.filter(({ seen }) => !seen);
  const written = claimedFiles(claims.filter(({ seen }) => seen)).filter((path) => !isShared(path));
  const unshared = edits.filter(({ path }) => !isShared(path));
  return (
    (await findPlannedCollision(base, planned, context)) ??
    (await findBrokenUse(base, unshared, written)) ??
    (await findUnjudged(base, unshared)) ??
    (await findUnmergeable(base, edits, written))
  );
}
