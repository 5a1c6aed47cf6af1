// The index's tables: every version of a file that any worktree has had, with what was found in it.
import { posix } from "node:path";
import { deserialize, serialize } from "node:v8";
import { messageOf } from "../../core/errors.ts";
import { unique } from "../../core/text.ts";
import type { Database } from "../../store/sqlite.ts";
import { bagOf } from "../bag.ts";
import { lastPart } from "../claims/names.ts";
import { fileName } from "../concept-names.ts";
import type { Facts, IndexedDefinition } from "../parsing/jobs.ts";
import { nameKey, stemsIn, termId } from "../terms.ts";
import { ROLES, roleOf } from "./file-roles.ts";
import { FILES_PER_SEGMENT, StoredPostings } from "./stored-postings.ts";

/** The number of one version of one path. They count up from 0, with no gaps. */
export type FileId = number;

export interface FileRow {
  id: FileId;
  path: string;
  blob: string;
  /** Its row of `facts`. Null for a file that is listed and not indexed. */
  facts: number | null;
}

export type DefinitionHeading = Pick<IndexedDefinition, "symbol" | "kind" | "lines">;
export type FileWords = Omit<Facts, "definitions">;

/** What a file's content gave, with its row of `facts`. */
export interface StoredFacts extends Facts {
  row: number;
}

/** The stored index makes no sense. */
export class DamagedIndex extends Error {}

/** The role of a file that is listed and not indexed. */
export const NO_ROLE = -1;
const FILES_PER_COMMIT = 512;
/** How many unused files are kept, besides as many as are in use. */
const SPARE_FILES = 5000;

// Rows that are found by a word have their file's segment first in their key. So new ones go to a table's end, and
// not all over it.
export const SCHEMA = `
  CREATE TABLE facts (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, definitions TEXT NOT NULL, words BLOB NOT NULL);
  CREATE TABLE files (
    id INTEGER PRIMARY KEY, path TEXT NOT NULL, name TEXT NOT NULL, blob TEXT NOT NULL,
    facts INTEGER, role INTEGER NOT NULL, length INTEGER NOT NULL);
  CREATE INDEX files_by_path ON files (path, blob);
  CREATE INDEX files_by_name ON files (name);
  CREATE INDEX files_with_spaces ON files (path) WHERE instr(path, ' ');
  CREATE TABLE segments (segment INTEGER PRIMARY KEY);
  CREATE TABLE definitions (
    segment INTEGER, name INTEGER, file INTEGER, position INTEGER, symbol TEXT, kind TEXT, lines INTEGER,
    PRIMARY KEY (segment, name, file, position)) WITHOUT ROWID;
  CREATE TABLE postings (key INTEGER PRIMARY KEY, entries BLOB NOT NULL);
  CREATE TABLE usage (most_files INTEGER NOT NULL);
  INSERT INTO usage VALUES (0);`;

/** The files of all worktrees. A version that several of them have is kept, and indexed, once. */
export class Catalog {
  /** By file: its place in `ROLES`, and how many distinct terms it has. Ranking reads these of very many files. */
  readonly roles: number[];
  readonly lengths: number[];
  readonly postings: Record<"content" | "path", StoredPostings>;
  private readonly database: Database;
  private readonly sql: ReturnType<typeof prepare>;

  constructor(database: Database) {
    this.database = database;
    this.sql = prepare(database);
    this.roles = database.prepare<[], number>("SELECT role FROM files ORDER BY id").pluck().all();
    this.lengths = database.prepare<[], number>("SELECT length FROM files ORDER BY id").pluck().all();
    if (this.sql.filesFrom.get(this.size)) throw new DamagedIndex("some of its files are missing");
    this.postings = { content: new StoredPostings(database, 0), path: new StoredPostings(database, 1) };
    for (const { id, path, facts } of this.sql.filesFrom.all(this.size - (this.size % FILES_PER_SEGMENT)))
      if (facts !== null) this.post(id, path, this.wordsOf(facts));
  }

  get size(): number {
    return this.roles.length;
  }

  find(path: string, blob: string): FileId | undefined {
    return this.sql.find.get(path, blob);
  }

  /** The id of this version, which is added if it is new. With no facts, it is only listed. */
  add(path: string, blob: string, facts?: StoredFacts): FileId {
    const known = this.find(path, blob);
    if (known !== undefined) return known;
    const id = this.size;
    const segment = Math.floor(id / FILES_PER_SEGMENT);
    const role = facts ? ROLES.indexOf(roleOf(path)) : NO_ROLE;
    const length = facts?.terms.ids.length ?? 0;

    this.begin();
    if (id % FILES_PER_SEGMENT === 0) this.sql.addSegment.run(segment);
    this.sql.addFile.run(id, path, posix.basename(path).normalize(), blob, facts?.row ?? null, role, length);
    this.roles.push(role);
    this.lengths.push(length);
    for (const [position, { symbol, kind, lines }] of facts?.definitions.entries() ?? [])
      this.sql.addDefinition.run(
        segment,
        termId(nameKey(lastPart(symbol))),
        id,
        position,
        symbol,
        kind,
        lines,
      );
    if (facts) this.post(id, path, facts);
    if (this.size % FILES_PER_SEGMENT === 0)
      for (const each of Object.values(this.postings)) each.seal(segment);
    if (this.size % FILES_PER_COMMIT === 0) this.commit();
    return id;
  }

  factsFor(key: string): StoredFacts | undefined {
    const row = this.sql.findFacts.get(key);
    return row === undefined
      ? undefined
      : { row, definitions: this.definitionsOf(row), ...this.wordsOf(row) };
  }

  addFacts(key: string, facts: Facts): StoredFacts {
    const { definitions, ...words } = facts;
    this.begin();
    const { lastInsertRowid } = this.sql.addFacts.run(key, JSON.stringify(definitions), serialize(words));
    return { ...facts, row: Number(lastInsertRowid) };
  }

  /** Keeps what was added. A master that is killed loses only what came after. */
  commit(): void {
    if (this.database.inTransaction) this.database.exec("COMMIT");
  }

  definitionsOf(facts: number): IndexedDefinition[] {
    return decoded(this.sql.definitions.get(facts), JSON.parse);
  }

  wordsOf(facts: number): FileWords {
    return decoded(this.sql.words.get(facts), deserialize);
  }

  file(id: FileId): FileRow {
    return decoded(this.sql.file.get(id), (row) => row);
  }

  filesAt(path: string): FileRow[] {
    return this.sql.filesAt.all(path);
  }

  /** The files at a path or below it, in order. */
  filesUnder(folder: string): FileRow[] {
    return folder === "." ? this.sql.everyFile.all() : this.sql.filesUnder.all({ folder });
  }

  filesNamed(name: string): FileRow[] {
    return this.sql.filesNamed.all(name);
  }

  filesWithSpaces(): FileRow[] {
    return this.sql.filesWithSpaces.all();
  }

  /** The definitions whose own name has this key, and perhaps a few that share its hash. */
  definitionsNamed(key: string): (FileRow & DefinitionHeading)[] {
    return this.sql.definitionsNamed.all(termId(key));
  }

  /** Whether most files are of no use. The worktrees that need them may not have been read since a restart. */
  isMostlyUnused(filesInUse: number): boolean {
    this.sql.noteUsage.run({ filesInUse });
    return this.size > 2 * (this.sql.usage.get() ?? 0) + SPARE_FILES;
  }

  /** Forgets all but these files' facts, from which they are added again without parsing. This catalog is then spent. */
  keepOnlyFactsOf(files: FileId[]): void {
    this.begin();
    this.sql.keepFacts.run(JSON.stringify(files));
    this.database.exec(`
      DELETE FROM files; DELETE FROM segments; DELETE FROM definitions; DELETE FROM postings;
      UPDATE usage SET most_files = 0; COMMIT`);
  }

  private begin(): void {
    if (!this.database.inTransaction) this.database.exec("BEGIN");
  }

  private post(id: FileId, path: string, { terms }: FileWords): void {
    const pathTerms = unique([nameKey(fileName(path)), ...stemsIn(path.replace(/\.\w+$/, ""))]);
    this.postings.content.add(id, terms);
    this.postings.path.add(id, bagOf(pathTerms.map(termId)));
  }
}

function prepare(database: Database) {
  const files = <Params extends unknown[]>(rest: string) =>
    database.prepare<Params, FileRow>(`SELECT id, path, blob, facts FROM files ${rest}`);
  const value = <Params extends unknown[], Value>(sql: string) =>
    database.prepare<Params, Value>(sql).pluck();
  return {
    find: value<[string, string], FileId>("SELECT id FROM files WHERE path = ? AND blob = ?"),
    file: files<[FileId]>("WHERE id = ?"),
    filesFrom: files<[FileId]>("WHERE id >= ? ORDER BY id"),
    filesAt: files<[string]>("WHERE path = ?"),
    everyFile: files<[]>("ORDER BY path"),
    // "0" is the character after "/".
    filesUnder: files<[{ folder: string }]>(
      "WHERE path = :folder OR (path > :folder || '/' AND path < :folder || '0') ORDER BY path",
    ),
    filesNamed: files<[string]>("WHERE name = ?"),
    filesWithSpaces: files<[]>("INDEXED BY files_with_spaces WHERE instr(path, ' ')"),
    definitionsNamed: database.prepare<[number], FileRow & DefinitionHeading>(`
      SELECT id, path, blob, facts, symbol, kind, lines
      FROM segments CROSS JOIN definitions USING (segment) CROSS JOIN files ON id = file
      WHERE definitions.name = ?`),
    findFacts: value<[string], number>("SELECT id FROM facts WHERE key = ?"),
    definitions: value<[number], string>("SELECT definitions FROM facts WHERE id = ?"),
    words: value<[number], Buffer>("SELECT words FROM facts WHERE id = ?"),
    usage: value<[], number>("SELECT most_files FROM usage"),
    addSegment: database.prepare("INSERT INTO segments VALUES (?)"),
    addFile: database.prepare("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?)"),
    addDefinition: database.prepare("INSERT INTO definitions VALUES (?, ?, ?, ?, ?, ?, ?)"),
    addFacts: database.prepare("INSERT INTO facts (key, definitions, words) VALUES (?, ?, ?)"),
    noteUsage: database.prepare("UPDATE usage SET most_files = :filesInUse WHERE most_files < :filesInUse"),
    keepFacts: database.prepare(`
      DELETE FROM facts WHERE id NOT IN (
        SELECT facts FROM files WHERE facts NOT NULL AND id IN (SELECT value FROM json_each(?)))`),
  };
}

function decoded<Stored, Value>(stored: Stored | undefined, decode: (stored: Stored) => Value): Value {
  if (stored === undefined) throw new DamagedIndex("a row is missing");
  try {
    return decode(stored);
  } catch (error) {
    throw new DamagedIndex(messageOf(error));
  }
}
