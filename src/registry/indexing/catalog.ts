import { unique } from "../../core/text.ts";
import { bagOf } from "../bag.ts";
import { lastPart } from "../claims/names.ts";
import { fileName } from "../concept-names.ts";
import type { Facts } from "../parsing/jobs.ts";
import { nameKey, stemsIn, type TermId, termId } from "../terms.ts";
import { type FileRole, roleOf } from "./file-roles.ts";
import { Postings } from "./postings.ts";

/** One version of one path. */
export interface IndexedFile extends Facts {
  /** Its number in the postings. */
  slot: number;
  path: string;
  blob: string;
  role: FileRole;
  /** For each definition, the term of its own name. */
  nameIds: TermId[];
}

export type IndexField = "content" | "path" | "definitions";

const MIN_SLOTS_SWEPT = 200;

/** The files of all worktrees. A version that several of them have is kept, and indexed, once. */
export class Catalog {
  readonly postings: Record<IndexField, Postings> = {
    content: new Postings(),
    path: new Postings(),
    definitions: new Postings(),
  };
  private readonly entries = new Map<string, { file: IndexedFile; users: number }>();
  /** Slots of released files, which are still in the postings. */
  private readonly staleSlots = new Set<number>();
  private readonly freeSlots: number[] = [];
  private slots = 0;

  get size(): number {
    return this.entries.size;
  }

  /** This version of the file, if it is indexed already. The caller releases what it gets, here and from `add`. */
  share(path: string, blob: string): IndexedFile | undefined {
    const entry = this.entries.get(`${blob} ${path}`);
    if (entry) entry.users++;
    return entry?.file;
  }

  add(path: string, blob: string, facts: Facts): IndexedFile {
    const shared = this.share(path, blob);
    if (shared) return shared;
    const nameIds = facts.definitions.map(({ symbol }) => termId(nameKey(lastPart(symbol))));
    const file = {
      ...facts,
      slot: this.freeSlots.pop() ?? this.slots++,
      path,
      blob,
      role: roleOf(path),
      nameIds,
    };
    this.entries.set(`${blob} ${path}`, { file, users: 1 });
    const pathTerms = unique([nameKey(fileName(path)), ...stemsIn(path.replace(/\.\w+$/, ""))]);
    this.postings.content.add(file.slot, facts.terms);
    this.postings.path.add(file.slot, bagOf(pathTerms.map(termId)));
    this.postings.definitions.add(file.slot, bagOf(nameIds));
    return file;
  }

  release({ path, blob, slot }: IndexedFile): void {
    const entry = this.entries.get(`${blob} ${path}`);
    if (!entry || --entry.users > 0) return;
    this.entries.delete(`${blob} ${path}`);
    this.staleSlots.add(slot);
  }

  /** Takes released files out of the postings, once there are enough to be worth a pass over them all. */
  sweep(): void {
    if (this.staleSlots.size < Math.max(MIN_SLOTS_SWEPT, this.entries.size / 4)) return;
    for (const postings of Object.values(this.postings)) postings.remove(this.staleSlots);
    for (const slot of this.staleSlots) this.freeSlots.push(slot);
    this.staleSlots.clear();
  }
}
