import { posix } from "node:path";
import { lastPart } from "../claims/names.ts";
import type { IndexedDefinition } from "../parsing/jobs.ts";
import { nameKey, termId } from "../terms.ts";
import {
  type Catalog,
  type DefinitionHeading,
  type FileId,
  type FileRow,
  type FileWords,
  NO_ROLE,
} from "./catalog.ts";
import { type FileRole, ROLES, roleOf } from "./file-roles.ts";
import { documentOf } from "./postings.ts";

export type IndexField = keyof Catalog["postings"];

export interface DefinitionSite {
  file: IndexedFile;
  definition: DefinitionHeading;
}

interface Totals {
  files: number;
  terms: number;
}

/** One worktree's files at one moment: a choice among the catalog's, which never changes. */
export class WorktreeIndex {
  readonly catalog: Catalog;
  /** False until the whole worktree has been read. */
  readonly isWhole: boolean;
  /** By file: 1 if the worktree has it. */
  private readonly members: Uint8Array;
  /** By role. */
  private readonly totals: Totals[];
  private size: number;
  private readonly idsByPath = new Map<string, FileId | undefined>();
  private spaced: string[] | undefined;

  private constructor(catalog: Catalog, isWhole: boolean, earlier?: WorktreeIndex) {
    this.catalog = catalog;
    this.isWhole = isWhole;
    this.members = new Uint8Array(catalog.size);
    if (earlier) this.members.set(earlier.members);
    this.size = earlier?.size ?? 0;
    this.totals = ROLES.map((_, role) => ({ files: 0, terms: 0, ...earlier?.totals[role] }));
  }

  static empty(catalog: Catalog): WorktreeIndex {
    return new WorktreeIndex(catalog, false);
  }

  /** The index in which `files` are all that lies at these paths or below them. */
  with(paths: readonly string[], files: readonly FileId[]): WorktreeIndex {
    const isAll = paths.includes(".");
    const replaced = isAll ? [] : paths.flatMap((path) => this.own(this.catalog.filesUnder(path)));
    const isAsMany = isAll
      ? this.isWhole && this.size === files.length
      : new Set(replaced.map(({ id }) => id)).size === files.length;
    if (isAsMany && files.every((id) => this.has(id))) return this;
    const next = new WorktreeIndex(this.catalog, isAll || this.isWhole, isAll ? undefined : this);
    for (const { id } of replaced) next.set(id, 0);
    for (const id of files) next.set(id, 1);
    return next;
  }

  has(id: FileId): boolean {
    return this.members[id] === 1;
  }

  /** The indexed file at this path. */
  idOf(path: string): FileId | undefined {
    if (!this.idsByPath.has(path))
      this.idsByPath.set(path, this.own(this.catalog.filesAt(path)).find(isIndexed)?.id);
    return this.idsByPath.get(path);
  }

  file(id: FileId): IndexedFile {
    return new IndexedFile(this.catalog, this.catalog.file(id));
  }

  fileAt(path: string): IndexedFile | undefined {
    const id = this.idOf(path);
    return id === undefined ? undefined : this.file(id);
  }

  *files(): Generator<IndexedFile> {
    for (const id of this.members.keys())
      if (this.has(id) && this.catalog.roles[id] !== NO_ROLE) yield this.file(id);
  }

  /** The paths at this one or below it. Like the next two, it has files that are not indexed too. */
  pathsUnder(folder: string): string[] {
    return this.pathsOf(this.catalog.filesUnder(folder));
  }

  pathsEnding(suffix: string): string[] {
    const paths = this.pathsOf(this.catalog.filesNamed(posix.basename(suffix)));
    return paths.filter((path) => path.normalize().endsWith(`/${suffix}`));
  }

  pathsWithSpaces(): string[] {
    this.spaced ??= this.pathsOf(this.catalog.filesWithSpaces());
    return this.spaced;
  }

  /** How many files have this role, and how many distinct terms they have between them. */
  totalsOf(role: FileRole): Totals {
    return this.totals[ROLES.indexOf(role)] ?? { files: 0, terms: 0 };
  }

  postingsOf(field: IndexField, term: string): Uint32Array {
    const postings = this.catalog.postings[field].of(termId(term));
    let kept = 0;
    for (let at = 0; at < postings.length; at++) {
      const posting = postings[at] ?? 0;
      if (this.has(documentOf(posting))) postings[kept++] = posting;
    }
    return postings.subarray(0, kept);
  }

  /** How many of these postings are of files with this role. */
  countWithRole(postings: Uint32Array, role: FileRole): number {
    const [{ roles }, wanted] = [this.catalog, ROLES.indexOf(role)];
    let count = 0;
    for (let at = 0; at < postings.length; at++) if (roles[documentOf(postings[at] ?? 0)] === wanted) count++;
    return count;
  }

  /** The definitions whose own name has these words, however it is spelled. */
  sitesNamedLike(name: string): DefinitionSite[] {
    const key = nameKey(name);
    return this.own(this.catalog.definitionsNamed(key))
      .filter(({ symbol }) => nameKey(lastPart(symbol)) === key)
      .map((row) => ({ file: new IndexedFile(this.catalog, row), definition: row }))
      .sort((a, b) => a.file.path.localeCompare(b.file.path));
  }

  private own<Row extends FileRow>(rows: Row[]): Row[] {
    return rows.filter(({ id }) => this.has(id));
  }

  private pathsOf(rows: FileRow[]): string[] {
    return this.own(rows).map(({ path }) => path);
  }

  private set(id: FileId, member: 0 | 1): void {
    const change = member - (this.members[id] ?? 0);
    this.members[id] = member;
    this.size += change;
    const totals = this.totals[this.catalog.roles[id] ?? NO_ROLE];
    if (!totals) return;
    totals.files += change;
    totals.terms += change * (this.catalog.lengths[id] ?? 0);
  }
}

/** One version of one path. What is in it is read from the catalog when it is first needed. */
export class IndexedFile {
  readonly id: FileId;
  readonly path: string;
  readonly blob: string;
  readonly role: FileRole;
  private readonly catalog: Catalog;
  private readonly facts: number;
  private readonly read: { definitions?: IndexedDefinition[]; words?: FileWords } = {};

  constructor(catalog: Catalog, { id, path, blob, facts }: FileRow) {
    this.id = id;
    this.path = path;
    this.blob = blob;
    this.role = ROLES[catalog.roles[id] ?? NO_ROLE] ?? roleOf(path);
    this.catalog = catalog;
    this.facts = facts ?? 0;
  }

  get definitions(): IndexedDefinition[] {
    this.read.definitions ??= this.catalog.definitionsOf(this.facts);
    return this.read.definitions;
  }

  get words(): FileWords {
    this.read.words ??= this.catalog.wordsOf(this.facts);
    return this.read.words;
  }
}

function isIndexed({ facts }: FileRow): boolean {
  return facts !== null;
}
