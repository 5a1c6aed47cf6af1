import { redactJson } from "../../core/redaction.ts";
import type { Database } from "../../store/sqlite.ts";
import { ThreadStore } from "../sqlite/thread-store.ts";
import { TombstoneStore } from "../sqlite/tombstone-store.ts";
import type { Step, Thread } from "../threads/shape.ts";
import { isOpen, moveTo } from "../threads/states.ts";
import { withCheckpoint } from "../threads/thread.ts";
import type { Fate } from "./import.ts";

/** A thread that is active here is never replaced: someone may be working from it. */
export function importThread(database: Database, thread: Thread, { asIs }: { asIs: boolean }): Fate {
  const threads = new ThreadStore(database);
  const here = threads.find(thread.id);
  if (here && (here.state === "active" || here.updatedAt >= thread.updatedAt)) return "kept";
  if (new TombstoneStore(database).has("thread", thread.id)) return "forgotten";
  const arrived = redactJson(asIs ? thread : asStranger(thread, Date.now()));
  threads.put({ ...arrived, version: Math.max(thread.version, (here?.version ?? 0) + 1) });
  return here ? "updated" : "added";
}

/** It is nobody's live work here, its evidence vouches for no tree here, and nobody here has verified it. */
function asStranger(thread: Thread, now: number): Thread {
  const verified = thread.steps.filter(({ state }) => state === "verified").map(({ id }) => `step ${id}`);
  if (thread.verification) verified.push("the whole");
  const note = `Imported. Verified in another clone, and not here: ${verified.join(", ")}.`;
  const noted =
    verified.length > 0 ? withCheckpoint(thread, { note, commit: null, tree: null }, { now }) : thread;
  const unproven = { ...noted, evidence: thread.evidence.map((each) => ({ ...each, tree: null })) };
  if (!isOpen(thread)) return unproven;
  const steps = thread.steps.map(
    (step): Step => ({ ...step, state: step.state === "verified" ? "open" : step.state, verification: null }),
  );
  return moveTo({ ...unproven, steps, verification: null }, "dormant", "it was imported", now);
}
