// The worktrees of one session's subagents, from their making to their removal.
import { mkdirSync } from "node:fs";
import { join, relative } from "node:path";
import { messageOf } from "../../core/errors.ts";
import { printable } from "../../core/text.ts";
import { commitMessage } from "../../landing/queue/messages.ts";
import { Blocked, reasonFor } from "../../landing/stops.ts";
import { takeInOutsideWork } from "../../landing/subagents/outside-work.ts";
import { catchUp, commitOwnWork, landInParent, type Side, snapshotOf } from "../../landing/subagents/work.ts";
import { unsavedFilesIn } from "../../landing/worktrees/keeping.ts";
import { enlistWorktree } from "../../landing/worktrees/open.ts";
import { readyWorktree } from "../../landing/worktrees/readying/ready.ts";
import { HAS_CHANGED, removeLanded } from "../../landing/worktrees/remove.ts";
import { siteOf } from "../../landing/worktrees/site.ts";
import type { Asker } from "../../protocol/sync-operations.ts";
import type { SessionRecord } from "../../store/record.ts";
import type { SessionStore } from "../../store/session-store.ts";
import type { Subagent } from "../../store/subagent-store.ts";
import { isFolder } from "../../system/folders.ts";
import { gitOutput } from "../../system/git/git.ts";
import { currentBranch, gitFolderOf } from "../../system/git/head.ts";
import { listSubmodules } from "../../system/git/submodules.ts";
import type { Sandbox } from "../../system/sandbox/sandbox.ts";
import type { RunningJob } from "../run-session.ts";
import { policyOf, runSpecSchema } from "../spec.ts";
import * as say from "./messages.ts";

/** A subagent that has a worktree of its own. */
export type Branched = Subagent & { branch: string; sharedCommit: string };

export type Landing = { outcome: "landed"; told: string } | { outcome: "conflict"; files: string[] };

export function isBranched(subagent: Subagent): subagent is Branched {
  return subagent.branch !== null;
}

export class SubagentWorktrees {
  private readonly job: RunningJob;
  private readonly sessions: SessionStore;
  private readonly parentId: string;
  private readonly sandbox: Pick<Sandbox, "resolve">;

  constructor(job: RunningJob, parentId: string, sandbox: Pick<Sandbox, "resolve">) {
    this.job = job;
    this.sessions = job.records.sessions;
    this.parentId = parentId;
    this.sandbox = sandbox;
  }

  /** Makes a branch with the parent's files as they are now, and a worktree for it that has yet to be readied. */
  async add(branch: string): Promise<Pick<SessionRecord, "worktree" | "cwd"> & { sharedCommit: string }> {
    const { workspace, cwd } = this.job;
    const site = siteOf(workspace);
    const commit = await snapshotOf(this.parent);
    const { root } = await enlistWorktree(site, branch, { name: "its parent", commit });
    return { worktree: root, cwd: join(root, relative(workspace.worktree, cwd)), sharedCommit: commit };
  }

  /** The set-up runs in the subagent's sandbox, since the files that it reads are an agent's. */
  async ready(session: SessionRecord, note: (text: string) => void, signal: AbortSignal): Promise<void> {
    const { worktree: root, cwd, spec } = session;
    const worktree = { root, gitFolder: gitFolderOf(root) };
    const confinement = { policy: policyOf(runSpecSchema.parse(spec)), signal };
    await readyWorktree(siteOf(this.job.workspace), worktree, { doing: () => {}, note }, confinement);
    mkdirSync(cwd, { recursive: true });
  }

  /** Commits the work of a subagent that wants to finish. Returns why it cannot, in words for it. */
  async commit(subagent: Branched): Promise<string | undefined> {
    const own = this.sideOf(subagent);
    if ((await currentBranch(own.worktree)) !== subagent.branch)
      return `your work has to be on the branch ${subagent.branch}. Bring it there`;
    const result = await commitOwnWork(own, this.messageFor(subagent));
    return result.outcome === "blocked" ? result.reason : undefined;
  }

  /** Throws `Blocked` if something other than a conflict of the subagent's keeps its work out. */
  async land(subagent: Branched): Promise<Landing> {
    const { workspace, coordination } = this.job;
    const { branch, sharedCommit } = subagent;
    const tip = (
      await gitOutput(workspace.worktree, ["rev-parse", "--verify", `refs/heads/${branch}`])
    ).trim();
    if (tip === sharedCommit) return { outcome: "landed", told: "" };

    const fellows = this.sessions.subagents.allBelow(this.parentId).flatMap((each) => each.branch ?? []);
    const asker = this.askerFor(this.job.root.id);
    const outside = await takeInOutsideWork(
      coordination.master,
      this.parent,
      { branch, tip, fellows },
      asker,
    );
    if (outside.outcome === "blocked") throw new Blocked(outside.reason);
    if (outside.outcome === "conflict") throw new Blocked(say.describeOutsideConflict(outside.files));

    const requireWritable = (path: string): void => this.requireWritable(path);
    const delivery = { tip, sharedCommit, message: this.messageFor(subagent), requireWritable };
    const result = await landInParent(this.parent, delivery);
    if (result.outcome === "blocked") throw new Blocked(result.reason);
    if (result.outcome === "conflict") return result;
    this.sessions.subagents.save({ ...subagent, sharedCommit: tip });
    const told = [
      outside.outcome === "synced" && say.describeOutsideWork(outside),
      result.outcome === "synced" ? say.describeLanded(result) : "Your files have all its changes.",
    ];
    return { outcome: "landed", told: told.filter(Boolean).join(" ") };
  }

  /** What to tell the parent of the files that do not land, such as ignored and secret ones. Empty if there are none. */
  async describeLeftBehind(subagent: Branched): Promise<string> {
    const { worktree } = this.sideOf(subagent);
    // Its work has landed by now. A worktree that cannot be checked is kept, and the user is told.
    const what = await listSubmodules(worktree)
      .then((submodules) => unsavedFilesIn(worktree, submodules))
      .catch(() => undefined);
    return what ? say.describeLeftBehind(what) : "";
  }

  /** Brings the parent's files as they are now to a subagent that has finished. Returns what to tell it. */
  async catchUp(subagent: Branched): Promise<string> {
    const snapshot = await snapshotOf(this.parent);
    const { master } = this.job.coordination;
    const result = await catchUp(master, this.sideOf(subagent), snapshot, this.askerFor(subagent.id));
    if (result.outcome === "blocked") throw new Blocked(result.reason);
    this.sessions.subagents.save({ ...subagent, sharedCommit: snapshot });
    return result.outcome === "synced" ? say.describeCatchUp(result) : "";
  }

  /** Removes each worktree, and its branch, unless it has something that the parent lacks. Returns notes for the user. */
  async remove(subagents: Branched[]): Promise<string[]> {
    const present = subagents.filter((each) => isFolder(this.sideOf(each).worktree));
    if (present.length === 0) return [];
    const tips = present.map(({ branch, sharedCommit }) => ({ branch, tip: sharedCommit }));
    const removals = await removeLanded(this.job.workspace, tips, { exceptPid: process.pid }).catch(
      reasonFor,
    );
    return present.flatMap((subagent) => {
      const why = typeof removals === "string" ? removals : removals.get(subagent.branch)?.whyKept;
      if (!why) return [];
      const reason = why === HAS_CHANGED ? "it has commits that its parent has not taken" : why;
      const { worktree } = this.sideOf(subagent);
      return printable(
        `the worktree of ${subagent.name}, ${worktree}, was kept, as ${reason.replace(/\.?$/, ".")}`,
      );
    });
  }

  private get parent(): Side {
    const { workspace, settings } = this.job;
    const shared = this.sessions.subagents.of(this.parentId).flatMap((each) => each.sharedCommit ?? []);
    return { worktree: workspace.worktree, baseBranch: settings.baseBranch, shared };
  }

  private sideOf({ id, sharedCommit }: Branched): Side {
    const { worktree } = this.sessions.get(id);
    return { worktree, baseBranch: this.job.settings.baseBranch, shared: [sharedCommit] };
  }

  private askerFor(intent: string): Asker {
    return { intent, session: this.job.coordination.sessionId };
  }

  private messageFor({ id, branch }: Branched): string {
    // The goal's first paragraph is the subject, and the rest is the body.
    const [subject = "", ...body] = this.sessions.get(id).goal.split(/\n\s*\n/);
    const parts = [subject, body.join("\n\n")].map((summary) => ({ summary, steps: [] }));
    return commitMessage(parts, branch);
  }

  /** In its own worktree, a subagent can write its copy of a file that the parent's sandbox protects. */
  private requireWritable(path: string): void {
    try {
      this.sandbox.resolve(join(this.job.workspace.worktree, path), "write");
    } catch (error) {
      throw new Blocked(`${messageOf(error)} Have it take its change to that back.`);
    }
  }
}
