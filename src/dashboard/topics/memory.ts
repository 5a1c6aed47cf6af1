// The views of what is remembered.
import { TetherError } from "../../core/errors.ts";
import { truncate } from "../../core/text.ts";
import { provenanceOf } from "../../memory/control/provenance.ts";
import { describeTrace } from "../../memory/episodes/event.ts";
import { recentEpisodes } from "../../memory/episodes/feedback.ts";
import { EpisodeStore } from "../../memory/sqlite/episode-store.ts";
import { type Item, ItemStore } from "../../memory/sqlite/item-store.ts";
import { ThreadStore } from "../../memory/sqlite/thread-store.ts";
import { unresolvedFailures } from "../../memory/threads/thread.ts";
import type { Sources } from "../sources.ts";
import type { Views } from "../views.ts";
import { abridge, first, last, MOST_PARTS, MOST_ROWS } from "./bounds.ts";

const PREVIEW_LENGTH = 200;
const MOST_EPISODES = 50;

export function readThreads({ database }: Sources): Views["threads"] {
  return first(
    new ThreadStore(database).list().map((thread) => {
      const { id, state, objective, branch, updatedAt } = thread;
      return { id, state, objective, branch, updatedAt, failures: unresolvedFailures(thread).length };
    }),
  );
}

export function readThread({ database }: Sources, id: string): Views["thread"] {
  const thread = new ThreadStore(database).get(id);
  const episodes = last(new EpisodeStore(database).ofThread(thread.id), MOST_PARTS);
  return { ...thread, files: abridge(thread.files), episodes };
}

export function readMemories({ database }: Sources): Views["memories"] {
  const items = new ItemStore(database).list({ limit: MOST_ROWS + 1 });
  return first(items.map((item) => ({ ...item, text: truncate(item.text, PREVIEW_LENGTH) })));
}

/** One remembered item. Its name is `KIND:ID`, since a pin's key may be anything. */
export function readMemory({ database }: Sources, name: string): Views["memory"] {
  const [kind, ...id] = name.split(":");
  const item = new ItemStore(database).find(kind as Item["kind"], id.join(":"));
  if (!item) throw new TetherError("this is not remembered any more. Run `tether mem list` to see what is.");
  const { traces, shown, ...provenance } = provenanceOf(database, item);
  const described = traces.map(({ id, sessionId, body }) => {
    const [heading, detail] = describeTrace(body);
    return { id, sessionId, heading, detail };
  });
  return { ...provenance, traces: last(described, MOST_PARTS), shown: last(shown, MOST_PARTS) };
}

export function readContext({ database }: Sources): Views["context"] {
  return first(recentEpisodes(database, MOST_EPISODES + 1), MOST_EPISODES);
}
