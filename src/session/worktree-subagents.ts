// Which subagents work in another worktree than their parent. Each such worktree has a session of its own.
import { dirname } from "node:path";
import { lineageIn } from "../intents/subagents.ts";
import { WorktreeFinder } from "../system/git/worktree-finder.ts";
import { realDestination } from "../system/paths.ts";
import type { AdmissionParts } from "./admission/parts.ts";
import type { ToolEffect } from "./checkpoints.ts";

/** The subagents in one worktree. */
interface Group<Session> {
  session: Session;
  lineage: string[];
  /** The authors that have not ended. */
  atWork: Set<string>;
  /** One of them has started a subagent, and may be waiting for it. */
  hasDelegated: boolean;
}

export class WorktreeSubagents<Session> {
  private readonly worktrees: WorktreeFinder;
  private readonly lineage: string[];
  private readonly open: (lineage: string[], worktree: string) => Session;
  private readonly byWorktree = new Map<string, Group<Session>>();
  private readonly byAuthor = new Map<string, Group<Session>>();
  /** The authors that delegated while they shared their parent's intent. They must stay above their subagents. */
  private readonly staying = new Set<string>();

  constructor(
    { workspace, lineage = [] }: AdmissionParts,
    open: (lineage: string[], worktree: string) => Session,
  ) {
    this.worktrees = new WorktreeFinder(workspace);
    this.lineage = lineage;
    this.open = open;
  }

  get sessions(): Session[] {
    return [...this.byWorktree.values()].map(({ session }) => session);
  }

  get authors(): string[] {
    return [...this.byAuthor.keys()];
  }

  sessionOf(author: string): Session | undefined {
    return this.byAuthor.get(author)?.session;
  }

  /** Notes that a subagent works in `folder`. The first worktree that is not its parent's stays its own. */
  async place(author: string, folder: string, parentFolder: string): Promise<void> {
    if (this.staying.has(author)) return;
    const group = this.byAuthor.get(author) ?? (await this.groupIn(folder, parentFolder));
    if (group) this.byAuthor.set(author, group);
    group?.atWork.add(author);
  }

  noteDelegation(author: string): void {
    const group = this.byAuthor.get(author);
    if (group) group.hasDelegated = true;
    else this.staying.add(author);
  }

  /** Notes that a subagent has ended. Returns its session, if nobody is left at work in it. */
  end(author: string): Session | undefined {
    const group = this.byAuthor.get(author);
    return group?.atWork.delete(author) && group.atWork.size === 0 ? group.session : undefined;
  }

  private async groupIn(folder: string, parentFolder: string): Promise<Group<Session> | undefined> {
    if (folder === parentFolder) return undefined;
    const worktree = await this.worktrees.find(realDestination(folder));
    if (!worktree || worktree === (await this.worktrees.around(parentFolder))) return undefined;
    const known = this.byWorktree.get(worktree);
    if (known) return known;

    // No agent says who started a subagent, so it may be any that has started one.
    const above = [...this.byWorktree.values()]
      .filter(({ hasDelegated, atWork }) => hasDelegated && atWork.size > 0)
      .flatMap(({ lineage }) => lineage);
    const lineage = lineageIn(worktree, [...new Set([...above, ...this.lineage])]);
    const session = this.open(lineage, worktree);
    const group = { session, lineage, atWork: new Set<string>(), hasDelegated: false };
    this.byWorktree.set(worktree, group);
    return group;
  }
}

/** The folder in which a call works, if it says. */
export function folderOf(effect: ToolEffect): string | undefined {
  if (effect.kind === "shell") return effect.cwd;
  return effect.kind === "edit" && effect.edits[0] ? dirname(effect.edits[0].file) : undefined;
}
