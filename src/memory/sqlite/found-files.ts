// What a command wrote may be found only after its event is stored.

import { unique } from "../../core/text.ts";
import type { Database } from "../../store/sqlite.ts";
import type { EventBody } from "../episodes/event.ts";
import { storable } from "../episodes/storable.ts";

type ToolBody = Extract<EventBody, { type: "tool" }>;

/** Adds to the files that a stored call has modified. */
export function addFoundFiles(
  database: Database,
  { sessionId, at: time, body }: { sessionId: string; at: number; body: ToolBody },
  files: string[],
): void {
  const at = Math.floor(time);
  const { cmd, modified } = storable({ ...body, modified: unique([...body.modified, ...files]) }) as ToolBody;
  const id = database
    .prepare(`
      UPDATE events SET body = json_set(body, '$.modified', json(:modified))
      WHERE seq = (
        SELECT seq FROM events WHERE session_id = :sessionId AND at = :at AND body ->> 'cmd' = :cmd
        ORDER BY seq DESC LIMIT 1
      ) RETURNING id`)
    .pluck()
    .get({ sessionId, at, cmd, modified: JSON.stringify(modified) });
  if (!id) return;
  database.prepare("DELETE FROM file_accesses WHERE event_id = ? AND access = 'modified'").run(id);
  const insert = database.prepare("INSERT INTO file_accesses VALUES (?, ?, ?, ?, 'modified')");
  for (const path of modified) insert.run(id, sessionId, at, path);
}
