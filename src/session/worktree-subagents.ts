// Which subagents work in another worktree than their parent. Each such worktree has a session of its own.
import { dirname } from "node:path";
import { lineageIn } from "../intents/subagents.ts";
import { WorktreeFinder } from "../system/git/worktree-finder.ts";
import { realDestination } from "../system/paths.ts";
import type { AdmissionParts } from "./admission/parts.ts";
import type { SharedDisplay } from "./admission/shared-display.ts";
import { MAIN_AGENT, type ToolCall, type ToolEffect } from "./checkpoints.ts";
import type { GateSchedule } from "./gate-schedule.ts";
import { WorktreeSession } from "./worktree-session.ts";

/** The subagents in one worktree. */
interface Group {
  session: WorktreeSession;
  lineage: string[];
  /** The authors that have not ended. */
  atWork: Set<string>;
  /** One of them has started a subagent, and may be waiting for it. */
  hasDelegated: boolean;
}

/** What subagents share with the main agent. */
interface Family {
  main: WorktreeSession;
  gates: GateSchedule;
  display: SharedDisplay;
}

export class WorktreeSubagents {
  private readonly worktrees: WorktreeFinder;
  private readonly parts: AdmissionParts;
  private readonly family: Family;
  private readonly byWorktree = new Map<string, Group>();
  private readonly byAuthor = new Map<string, Group>();
  /** The authors that delegated while they shared their parent's intent. They must stay above their subagents. */
  private readonly staying = new Set<string>();

  constructor(parts: AdmissionParts, family: Family) {
    this.worktrees = new WorktreeFinder(parts.workspace);
    this.parts = parts;
    this.family = family;
  }

  /** The main agent's session, and then the subagents'. */
  get sessions(): WorktreeSession[] {
    return [this.family.main, ...[...this.byWorktree.values()].map(({ session }) => session)];
  }

  /** The session that holds this author's plans. */
  sessionOf(author: string = MAIN_AGENT): WorktreeSession {
    return this.byAuthor.get(author)?.session ?? this.family.main;
  }

  /** Notes that a subagent works in `folder`. The first worktree that is not its parent's stays its own. */
  async place(author: string, folder: string): Promise<void> {
    if (this.staying.has(author)) return;
    const { plans, intents, admission } = this.family.main;
    const group = this.byAuthor.get(author) ?? (await this.groupIn(folder, intents.cwd));
    if (!group) return;
    this.byAuthor.set(author, group);
    group.atWork.add(author);
    group.session.plans.drafting = plans.drafting;
    group.session.admission.borrowPlans(plans.current);
    if (admission.failure) group.session.admission.fail(admission.failure);
  }

  /** Places a subagent by the paths in its call. One that `onlyLooks` at a worktree does not put it there. */
  async follow({ effect, author }: ToolCall, { onlyLooks }: { onlyLooks: boolean }): Promise<void> {
    await this.place(author, (onlyLooks ? undefined : folderOf(effect)) ?? this.family.main.intents.cwd);
    if (effect.kind !== "delegate") return;
    const group = this.byAuthor.get(author);
    if (group) group.hasDelegated = true;
    else this.staying.add(author);
  }

  /** Notes that a subagent has ended. With the last one in a worktree, the work there is finished. */
  async end(author: string): Promise<void> {
    const group = this.byAuthor.get(author);
    if (group?.atWork.delete(author) && group.atWork.size === 0) await group.session.admission.finishWork();
  }

  async endAll(): Promise<void> {
    await Promise.all([...this.byAuthor.keys()].map((author) => this.end(author)));
  }

  private async groupIn(folder: string, parentFolder: string): Promise<Group | undefined> {
    if (folder === parentFolder) return undefined;
    const worktree = await this.worktrees.find(realDestination(folder));
    if (!worktree || worktree === (await this.worktrees.around(parentFolder))) return undefined;
    const known = this.byWorktree.get(worktree);
    if (known) return known;

    // No agent says who started a subagent, so it may be any that has started one.
    const above = [...this.byWorktree.values()]
      .filter(({ hasDelegated, atWork }) => hasDelegated && atWork.size > 0)
      .flatMap(({ lineage }) => lineage);
    const lineage = lineageIn(worktree, [...new Set([...above, ...(this.parts.lineage ?? [])])]);
    const session = this.open(lineage, worktree);
    const group = { session, lineage, atWork: new Set<string>(), hasDelegated: false };
    this.byWorktree.set(worktree, group);
    return group;
  }

  /** Memory follows one worktree, so it is left to the parent. */
  private open(lineage: string[], worktree: string): WorktreeSession {
    const { main, gates, display } = this.family;
    const own = { lineage, display: display.share(), memory: () => undefined };
    const session = new WorktreeSession(
      { ...this.parts, ...own, onFailure: (why) => main.admission.fail(why) },
      gates,
    );
    session.intents.cwd = worktree;
    return session;
  }
}

/** The folder in which a call works, if it says. */
function folderOf(effect: ToolEffect): string | undefined {
  if (effect.kind === "shell") return effect.cwd;
  return effect.kind === "edit" && effect.edits[0] ? dirname(effect.edits[0].file) : undefined;
}
