import { TetherError } from "../core/errors.ts";
import type { Records } from "../harness/records.ts";
import type { Intent } from "../intents/intent.ts";
import type { MasterClient } from "../protocol/client.ts";
import type { SessionRecord } from "../store/record.ts";

export interface Work {
  intents: Intent[];
  sessions: SessionRecord[];
}

/** An id names an intent, or else a session. A run and its intent have the same one. */
export async function findWork(master: MasterClient, { sessions }: Records, idPrefix: string): Promise<Work> {
  const [intent] = await master.request("status", { idPrefix, all: true });
  const session = sessions.find(intent?.id ?? idPrefix);
  if (intent) return { intents: [intent], sessions: session ? [session] : [] };
  if (!session)
    throw new TetherError(
      `no intent's or session's id starts with "${idPrefix}". Run \`tether status --all\` or \`tether list\` to see them.`,
    );
  const counted = await master.request("status", { all: false });
  return { intents: counted.filter((each) => each.session === session.id), sessions: [session] };
}
