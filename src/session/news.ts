import type { Continue } from "../core/verdict.ts";
import { describeNews } from "./agent-messages.ts";

export interface News {
  /** Empty if there is none. */
  text: string;
  /** A colleague changed files, so a call written before hearing of it may rest on old code. */
  filesChanged: boolean;
}

/** Tells each handoff and notice once to the agent, and once to each subagent, as none hears the others. */
export class NewsDesk {
  private readonly told = new Set<string>();

  take(verdict: Continue, author: string, worktree: string): News {
    const isNew = (key: string): boolean => {
      const known = this.told.size;
      return this.told.add(`${author} ${key}`).size > known;
    };
    const handoffs = verdict.handoffs.filter(({ id }) => isNew(id));
    const notices = verdict.notices.filter(({ intent, evidence }) => isNew(`${intent} ${evidence}`));
    return {
      text: describeNews(handoffs, notices, worktree),
      filesChanged: handoffs.some(({ changedFiles }) => changedFiles.length > 0),
    };
  }
}
