import type { Alert, Conflict, Handoff } from "../../intents/verdict.ts";
import { describeAlerts, describeHandoff, describeNotices, MOST_COLLEAGUES } from "../agent-messages.ts";
import type { IntentParts, SessionIntent } from "./intent-client.ts";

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
  private readonly parts: IntentParts;
  private readonly told = new Set<string>();
  private heardEarlier: string[] = [];

  constructor(parts: IntentParts) {
    this.parts = parts;
  }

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
      const diff = await this.diffOf(handoff, intent);
      return describeHandoff(handoff, intent.worktree, diff, await this.lessonsOf(handoff));
    });
    return {
      text: [...(await Promise.all(described)), ...describeAlerts(happened), ...describeNotices(nearby)].join(
        "\n",
      ),
      filesChanged: unheard.some(({ changedFiles }) => changedFiles.length > 0),
    };
  }

  /** Empty if it cannot be had. */
  private diffOf({ intent }: Handoff, reader: SessionIntent): Promise<string> {
    return this.parts.master.request("diff", { intent: reader.id, of: intent }).catch((error) => {
      this.parts.log.warn({ err: error }, "a handoff goes without its diff");
      return "";
    });
  }

  /** None if they cannot be had, or the user has turned context off. */
  private async lessonsOf({ intent }: Handoff): Promise<string[]> {
    if (this.parts.settings.contextTokens === 0) return [];
    return this.parts.master.request("lessons", { of: intent }).catch((error) => {
      this.parts.log.warn({ err: error }, "a handoff goes without its thread");
      return [];
    });
  }
}
