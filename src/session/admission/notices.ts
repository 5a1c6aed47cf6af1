import type { Conflict, EventNotice, Handoff } from "../../intents/verdict.ts";
import {
  describeEventNotices,
  describeHandoff,
  describeHandoffBriefly,
  describeNotices,
} from "../agent-messages.ts";
import { describeLossToAgent } from "../loss-messages.ts";
import { describeSyncToAgent } from "../sync-messages.ts";
import type { IntentAtMaster, IntentClient } from "./intent-client.ts";
import type { AdmissionParts } from "./parts.ts";

/** The latest handoffs of one message come with their diffs and notes, and any others in a line each. */
const MOST_IN_FULL = 3;

interface NoticeText {
  /** Empty if there is nothing to tell. */
  text: string;
  /** It tells of a sync, or of a handoff with changed files, so a call written before hearing it may rest on old code. */
  filesChanged: boolean;
}

/** What the master has to say about others' work. */
interface FromMaster {
  handoffs?: Handoff[];
  notices?: Conflict[];
  alerts?: EventNotice[];
}

/** Words each notice and handoff once for the agent, and once for each subagent, as none hears the others. */
export class Notices {
  private readonly parts: AdmissionParts;
  private readonly told = new Set<string>();
  private toldEarlier: string[] = [];

  constructor(parts: AdmissionParts) {
    this.parts = parts;
  }

  /** The agent was told these handoffs and notices by an earlier process. */
  skip(ids: string[]): void {
    this.toldEarlier = ids;
  }

  wasToldEarlier({ id }: Handoff | EventNotice): boolean {
    return this.toldEarlier.includes(id);
  }

  /** What has happened since this author was last told, if anything. It asks for no verdict. */
  async takeLatest(author: string, intent: IntentClient | undefined): Promise<string | undefined> {
    if (!intent) return undefined;
    const { text } = await this.take({ alerts: await intent.latestNotices() }, author, intent);
    return text || undefined;
  }

  /** Words whatever this author has not been told, and counts it as told. */
  async take(
    { handoffs = [], notices = [], alerts = [] }: FromMaster,
    author: string,
    intent: IntentClient,
  ): Promise<NoticeText> {
    const isNew = (key: string): boolean => {
      const known = this.told.size;
      return this.told.add(`${author} ${key}`).size > known;
    };
    const unheard = handoffs
      .filter((handoff) => !this.wasToldEarlier(handoff) || handoff.removed.length > 0)
      .filter(({ id, removed }) => isNew(`${id} ${removed.length > 0}`));
    const nearby = notices.filter((notice) => isNew(`${notice.intent} ${notice.summary}`));
    const happened = alerts.filter((notice) => !this.wasToldEarlier(notice) && isNew(notice.id));
    const losses = intent.losses.filter(({ id }) => isNew(id));
    const syncs = intent.syncs.filter(({ id }) => isNew(id));
    // Idle work may end while it is being brought in, and the handoff of that end knows nothing of the sync.
    const broughtIn = syncs.flatMap(({ taken }) => taken.map((parent) => parent.intent));
    const described = unheard.slice(-MOST_IN_FULL).map(async (handoff) => {
      const reader = intent.recipientOf(handoff);
      const diff = await this.diffOf(handoff, reader);
      const isInTree = handoff.isInTree || broughtIn.includes(handoff.intent);
      return describeHandoff(
        { ...handoff, isInTree },
        reader.worktree,
        diff,
        await this.lessonsOf(handoff, reader),
      );
    });
    return {
      text: [
        ...unheard.slice(0, -MOST_IN_FULL).map(describeHandoffBriefly),
        ...(await Promise.all(described)),
        ...syncs.map(describeSyncToAgent),
        ...losses.flatMap(describeLossToAgent),
        ...describeEventNotices(happened),
        ...describeNotices(nearby),
      ].join("\n"),
      filesChanged: unheard.some(({ changedFiles }) => changedFiles.length > 0) || syncs.length > 0,
    };
  }

  /** The diff of a handoff's work. Empty if it cannot be had. */
  private diffOf({ intent }: Handoff, reader: IntentAtMaster): Promise<string> {
    return reader.master.request("diff", { intent: reader.id, of: intent }).catch((error) => {
      this.parts.log.warn({ err: error }, "a handoff goes without its diff");
      return "";
    });
  }

  /** The lessons of a handoff's thread. None if they cannot be had, or the user has turned context off. */
  private async lessonsOf({ intent }: Handoff, reader: IntentAtMaster): Promise<string[]> {
    if (this.parts.settings.contextTokens === 0) return [];
    return reader.master.request("lessons", { of: intent }).catch((error) => {
      this.parts.log.warn({ err: error }, "a handoff goes without its thread");
      return [];
    });
  }
}
