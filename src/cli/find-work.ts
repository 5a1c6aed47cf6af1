import { TetherError } from "../core/errors.ts";
import type { Records } from "../harness/records.ts";
import type { Intent } from "../intents/intent.ts";
import type { MasterClient } from "../protocol/client.ts";
import type { SessionRecord } from "../store/record.ts";

export interface IntentsAndSessions {
  intents: Intent[];
  sessions: SessionRecord[];
}

/** The intent that an id names, or else the session, each with the other. A run and its intent have the same id. */
export async function findWork(
  master: MasterClient,
  { sessions }: Records,
  idPrefix: string,
): Promise<IntentsAndSessions> {
  const [intent] = await master.request("status", { idPrefix, all: true });
  const session = sessions.find(intent?.id ?? idPrefix);
  if (intent) return { intents: [intent], sessions: session ? [session] : [] };
  if (!session)
    throw new TetherError(
      `no intent's or session's id starts with "${idPrefix}". Run \`tether status --all\` or \`tether list\` to see them.`,
    );
  const current = await master.request("status", { all: false });
  return { intents: current.filter((each) => each.session === session.id), sessions: [session] };
}
