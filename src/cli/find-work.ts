import { messageOf } from "../core/errors.ts";
import type { Intent } from "../core/intent.ts";
import type { SessionRecord } from "../core/record.ts";
import type { Records } from "../harness/records.ts";
import type { MasterClient } from "../master/client.ts";
import { NO_SUCH_INTENT } from "../master/protocol.ts";

export interface Work {
  intents: Intent[];
  sessions: SessionRecord[];
}

/** An id names an intent, or else a session. A run and its intent have the same one. */
export async function findWork(master: MasterClient, { sessions }: Records, idPrefix: string): Promise<Work> {
  try {
    const intents = await master.request("status", { idPrefix, all: true });
    return { intents, sessions: intents.flatMap(({ id }) => sessions.find(id) ?? []) };
  } catch (error) {
    const isUnknown = messageOf(error).startsWith(NO_SUCH_INTENT);
    const session = isUnknown ? sessions.find(idPrefix) : undefined;
    if (!session) throw error;
    const counted = await master.request("status", { all: false });
    return { intents: counted.filter((intent) => intent.session === session.id), sessions: [session] };
  }
}
