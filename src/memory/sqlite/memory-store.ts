// Observations and memories, with the traces that they came from.
// Secrets are removed here, so that no caller can forget to.
import { TetherError } from "../../core/errors.ts";
import { redact } from "../../core/redaction.ts";
import { findByPrefix } from "../../store/id-prefix.ts";
import type { Database } from "../../store/sqlite.ts";
import type { Memory } from "../synthesis/memory.ts";
import { NoteStore } from "./note-store.ts";
import { TombstoneStore } from "./tombstone-store.ts";

const SELECT = `
  SELECT id, layer, kind, title, text, files, commit_id AS "commit", session_id AS sessionId,
    (SELECT json_group_array(event_id ORDER BY seq) FROM memory_traces JOIN events ON events.id = event_id
      WHERE memory_id = memories.id) AS traces,
    (SELECT json_group_array(observation_id) FROM memory_observations
      WHERE memory_id = memories.id) AS observations,
    created_at AS createdAt, updated_at AS updatedAt, corrected
  FROM memories`;

type Lists = "files" | "traces" | "observations";
type Row = Omit<Memory, Lists | "corrected"> & Record<Lists, string> & { corrected: number };

export class MemoryStore {
  private readonly database: Database;
  private readonly notes: NoteStore;
  private readonly tombstones: TombstoneStore;

  constructor(database: Database) {
    this.database = database;
    this.notes = new NoteStore(database);
    this.tombstones = new TombstoneStore(database);
  }

  /**
   * Inserts or replaces a memory. False if the user has forgotten it, or what it was made of. The words of one that
   * the user has corrected stay, unless these are a correction too.
   */
  save(memory: Memory): boolean {
    const words = { title: redact(memory.title), text: redact(memory.text) };
    const redacted = { ...memory, ...words, files: memory.files.map(redact) };
    return this.database
      .transaction(() => {
        const earlier = this.find(memory.id);
        if (this.isRefused(redacted, earlier)) return false;
        if (!earlier?.corrected || memory.corrected) this.write(redacted);
        else this.write({ ...redacted, title: earlier.title, text: earlier.text, corrected: true });
        return true;
      })
      .immediate();
  }

  /** Puts a memory in the user's words, which are kept whatever they resemble. */
  correct(memory: Memory, { title, text }: Pick<Memory, "title" | "text">): void {
    const words = { title: redact(title), text: redact(text) };
    const updatedAt = Math.max(Date.now(), memory.updatedAt + 1);
    this.database
      .transaction(() => this.write({ ...memory, ...words, corrected: true, updatedAt }))
      .immediate();
  }

  find(id: string): Memory | undefined {
    return this.select("WHERE id = ?", id)[0];
  }

  get(idPrefix: string): Memory {
    const found = findByPrefix(idPrefix, "memories", this.select.bind(this));
    if (found) return found;
    throw new TetherError(`there is no memory "${idPrefix}". Run \`tether mem list\` to see them.`);
  }

  /** The memories of a layer, or of both, the latest first. */
  list({ layer }: { layer?: Memory["layer"] } = {}): Memory[] {
    return this.select(
      "WHERE layer = coalesce(?, layer) ORDER BY updated_at DESC, rowid DESC",
      layer ?? null,
    );
  }

  /** The memories that an observation went into. */
  madeFrom(observationId: string): Memory[] {
    const ids = "SELECT memory_id FROM memory_observations WHERE observation_id = ?";
    return this.select(`WHERE id IN (${ids})`, observationId);
  }

  /**
   * Removes a memory for good, with the observations that only it was made of, or the memories that were made only
   * of it. Returns all that went.
   */
  forget(id: string): Memory[] {
    return this.database
      .transaction(() => {
        const memory = this.find(id);
        if (!memory) return [];
        const sources = memory.observations
          .filter((source) => this.madeFrom(source).length === 1)
          .flatMap((source) => this.find(source) ?? []);
        const products = this.madeFrom(id).filter(({ observations }) => observations.length === 1);
        const gone = [memory, ...sources, ...products];
        for (const each of gone) {
          this.tombstones.add(each.layer, each.id, wordingsOf(each), each.traces);
          this.remove(each);
        }
        return gone;
      })
      .immediate();
  }

  /** Removes a memory. Unlike one that is forgotten, it may be learnt again. */
  remove({ id, layer }: Pick<Memory, "id" | "layer">): void {
    this.notes.remove(layer, id);
    this.database.prepare("DELETE FROM memories WHERE id = ?").run(id);
  }

  private isRefused(memory: Memory, earlier: Memory | undefined): boolean {
    const { id, layer, observations, traces } = memory;
    if (this.tombstones.has(layer, id)) return true;
    if (observations.some((source) => this.tombstones.has("observation", source))) return true;
    if (observations.length > 0 && !observations.some((source) => this.find(source))) return true;
    if (earlier?.text === memory.text && earlier.title === memory.title) return false;
    // A job that is run again may put the same observation quite differently.
    if (!earlier && layer === "observation" && this.tombstones.coversTraces(traces)) return true;
    return wordingsOf(memory).some((wording) => this.tombstones.coversText(wording));
  }

  /** Writes a memory's rows. A link to something that has gone meanwhile is left out. */
  private write(memory: Memory): void {
    const values = {
      ...memory,
      corrected: Number(memory.corrected ?? false),
      files: JSON.stringify(memory.files),
      traces: JSON.stringify(memory.traces),
      observations: JSON.stringify(memory.observations),
    };
    const statements = [
      `INSERT INTO memories (id, layer, kind, session_id, commit_id, created_at, updated_at, corrected, files,
        title, text)
      VALUES (:id, :layer, :kind, (SELECT id FROM sessions WHERE id = :sessionId), :commit, :createdAt,
        :updatedAt, :corrected, :files, :title, :text)
      ON CONFLICT (id) DO UPDATE SET kind = :kind, session_id = excluded.session_id, commit_id = :commit,
        updated_at = :updatedAt, corrected = :corrected, files = :files, title = :title, text = :text`,
      "DELETE FROM memory_traces WHERE memory_id = :id",
      "DELETE FROM memory_observations WHERE memory_id = :id",
      "INSERT INTO memory_traces SELECT :id, id FROM events WHERE id IN (SELECT value FROM json_each(:traces))",
      `INSERT INTO memory_observations
      SELECT :id, id FROM memories WHERE id IN (SELECT value FROM json_each(:observations))`,
    ];
    for (const statement of statements) this.database.prepare(statement).run(values);
    const { layer, id, title, text, files } = memory;
    this.notes.put({ kind: layer, id, key: title, text, files });
  }

  private select(clauses: string, ...parameters: unknown[]): Memory[] {
    const rows = this.database.prepare<unknown[], Row>(`${SELECT} ${clauses}`).all(...parameters);
    return rows.map(({ corrected, ...row }) => ({
      ...row,
      files: JSON.parse(row.files),
      traces: JSON.parse(row.traces),
      observations: JSON.parse(row.observations),
      ...(corrected ? { corrected: true } : {}),
    }));
  }
}

function wordingsOf({ title, text }: Memory): string[] {
  return [text, `${title}\n${text}`];
}
