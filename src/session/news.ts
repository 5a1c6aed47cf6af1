import type { Alert, Conflict, Handoff } from "../core/verdict.ts";
import { describeAlerts, describeHandoff, describeNotices, MOST_COLLEAGUES } from "./agent-messages.ts";
import type { SessionIntent } from "./session-intent.ts";

export interface News {
  /** Empty if there is none. */
  text: string;
  /** A colleague changed files, so a call written before hearing of it may rest on old code. */
  filesChanged: boolean;
}

interface Tidings {
  handoffs?: Handoff[];
  notices?: Conflict[];
  alerts?: Alert[];
}

/** Tells each piece of news once to the agent, and once to each subagent, as none hears the others. */
export class NewsDesk {
  private readonly told = new Set<string>();
  private heardEarlier: string[] = [];

  /** The agent was told these handoffs and alerts by an earlier process. */
  skip(ids: string[]): void {
    this.heardEarlier = ids;
  }

  isStale({ id }: Handoff | Alert): boolean {
    return this.heardEarlier.includes(id);
  }

  async take(
    { handoffs = [], notices = [], alerts = [] }: Tidings,
    author: string,
    intent: SessionIntent,
  ): Promise<News> {
    const isNew = (key: string): boolean => {
      const known = this.told.size;
      return this.told.add(`${author} ${key}`).size > known;
    };
    const unheard = handoffs
      .filter((handoff) => !this.isStale(handoff) || handoff.removed.length > 0)
      .filter(({ id, removed }) => isNew(`${id} ${removed.length > 0}`));
    const nearby = notices.filter((notice) => isNew(`${notice.intent} ${notice.summary}`));
    const happened = alerts.filter((alert) => !this.isStale(alert) && isNew(alert.id));
    const described = unheard.slice(-MOST_COLLEAGUES).map(async (handoff) => {
      const diff = await intent.diffOf(handoff);
      return describeHandoff(handoff, intent.worktree, diff, await intent.lessonsOf(handoff));
    });
    return {
      text: [...(await Promise.all(described)), ...describeAlerts(happened), ...describeNotices(nearby)].join(
        "\n",
      ),
      filesChanged: unheard.some(({ changedFiles }) => changedFiles.length > 0),
    };
  }
}
