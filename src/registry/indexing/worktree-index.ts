import { lastPart } from "../claims/names.ts";
import type { IndexedDefinition } from "../parsing/jobs.ts";
import { nameKey, type TermId, termId } from "../terms.ts";
import type { Catalog, IndexedFile, IndexField } from "./catalog.ts";
import type { FileRole } from "./file-roles.ts";

interface Totals {
  files: number;
  terms: number;
}

export interface DefinitionSite {
  file: IndexedFile;
  definition: IndexedDefinition;
}

/** One worktree's view of the catalog. */
export class WorktreeIndex {
  /** Every file that is not ignored, whether or not it is indexed. */
  paths: string[] = [];
  private readonly catalog: Catalog;
  private readonly byPath = new Map<string, IndexedFile>();
  private readonly bySlot: (IndexedFile | undefined)[] = [];
  private readonly totals = new Map<FileRole, Totals>();

  constructor(catalog: Catalog) {
    this.catalog = catalog;
  }

  get files(): ReadonlyMap<string, IndexedFile> {
    return this.byPath;
  }

  /** A number above the slot of every file. */
  get slots(): number {
    return this.bySlot.length;
  }

  /** Sets or removes the file at a path. It takes over the caller's share of the file. */
  set(path: string, file: IndexedFile | undefined): void {
    const previous = this.byPath.get(path);
    if (previous) {
      this.byPath.delete(path);
      this.bySlot[previous.slot] = undefined;
      this.count(previous, -1);
      this.catalog.release(previous);
    }
    if (file) {
      this.byPath.set(path, file);
      this.bySlot[file.slot] = file;
      this.count(file, 1);
    }
  }

  /** How many files have this role, and how many distinct terms they have between them. */
  totalsOf(role: FileRole): Totals {
    const totals = this.totals.get(role) ?? { files: 0, terms: 0 };
    this.totals.set(role, totals);
    return totals;
  }

  visit(field: IndexField, id: TermId, visitor: (file: IndexedFile, count: number) => void): void {
    this.catalog.postings[field].visit(id, (slot, count) => {
      const file = this.bySlot[slot];
      if (file) visitor(file, count);
    });
  }

  filesWith(field: IndexField, term: string): IndexedFile[] {
    const files: IndexedFile[] = [];
    this.visit(field, termId(term), (file) => files.push(file));
    return files;
  }

  /** The definitions whose own name has these words, however it is spelled. */
  sitesNamedLike(name: string): DefinitionSite[] {
    const key = nameKey(name);
    const id = termId(key);
    const sites: DefinitionSite[] = [];
    this.visit("definitions", id, (file) => {
      for (let at = file.nameIds.indexOf(id); at !== -1; at = file.nameIds.indexOf(id, at + 1)) {
        const definition = file.definitions[at];
        if (definition && nameKey(lastPart(definition.symbol)) === key) sites.push({ file, definition });
      }
    });
    return sites.sort((a, b) => a.file.path.localeCompare(b.file.path));
  }

  private count({ role, terms }: IndexedFile, sign: 1 | -1): void {
    const totals = this.totalsOf(role);
    totals.files += sign;
    totals.terms += sign * terms.ids.length;
  }
}
