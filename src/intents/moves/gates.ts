// What the master knows of gates. They run in the session's own process.

import type { Intent } from "../intent.ts";
import type { IntentSet } from "./intent-set.ts";
import { serveQueue } from "./serve-queue.ts";

export function recordGates(intents: IntentSet, id: string, gates: Intent["gates"]): void {
  const intent = intents.find(id);
  const message = gates ? `its gates ${gates}` : "its tree has changed since its gates began";
  if (intent) intents.put({ ...intent, gates }, { event: "verify", actor: "agent", message });
  serveQueue(intents);
}
