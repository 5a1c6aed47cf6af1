// What a name given to `tether feedback` stands for.
import { TetherError } from "../../core/errors.ts";
import { shortId, unique } from "../../core/text.ts";
import { SessionStore } from "../../store/session-store.ts";
import type { Database } from "../../store/sqlite.ts";
import { EpisodeStore } from "../sqlite/episode-store.ts";
import type { Episode, Showing } from "./episode.ts";

export interface EpisodeWithNotes extends Episode {
  shown: Showing[];
  /** How many more were shown, and have since been forgotten. */
  forgotten: number;
}

export function recentEpisodes(database: Database, limit: number): EpisodeWithNotes[] {
  const store = new EpisodeStore(database);
  return store.list(limit).map((episode) => withNotes(store, episode));
}

/**
 * The episodes that a name stands for: an episode's or a session's, with all that was shown; or those that showed an
 * item, with that item alone.
 */
export function episodesNamed(database: Database, written: string): EpisodeWithNotes[] {
  const store = new EpisodeStore(database);
  const name = written.trim();
  const whole = (episode: Episode): EpisodeWithNotes => withNotes(store, episode);
  const alone = (showing: Showing): EpisodeWithNotes[] =>
    store.startingWith(showing.episodeId).map((episode) => ({ ...episode, shown: [showing], forgotten: 0 }));
  // A key is given whole, so it comes before any id that merely starts with it.
  const ofPin = store.effectsOf("pin", name);
  if (ofPin.length > 0) return ofPin.flatMap(alone);

  const prefix = name.toLowerCase();
  const session = new SessionStore(database).find(prefix);
  const episodes = prefix ? store.startingWith(prefix) : [];
  const showings = prefix ? store.effectsStartingWith(prefix) : [];
  const meanings = unique([
    ...(session ? [`session ${shortId(session.id)}`] : []),
    ...episodes.map(({ id }) => `episode ${shortId(id)}`),
    ...showings.map(({ kind, ref }) => `${kind} ${ref}`),
  ]);
  if (meanings.length > 1)
    throw new TetherError(`"${name}" could be ${meanings.slice(0, 5).join(" or ")}. Give more of the id.`);
  if (meanings.length === 0)
    throw new TetherError(
      `"${name}" is no episode or session here, nor a note that an agent was shown. Run \`tether feedback\` to see them.`,
    );
  return [...(session ? store.ofSession(session.id) : episodes).map(whole), ...showings.flatMap(alone)];
}

function withNotes(store: EpisodeStore, episode: Episode): EpisodeWithNotes {
  return { ...episode, shown: store.shownDuring(episode.id), forgotten: store.forgottenDuring(episode.id) };
}
