import { lastPart } from "../claims/names.ts";
import type { IndexedDefinition } from "../parsing/jobs.ts";
import { nameKey, type TermId, termId } from "../terms.ts";
import type { Catalog, Field, IndexedFile } from "./catalog.ts";

export interface Site {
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

  constructor(catalog: Catalog) {
    this.catalog = catalog;
  }

  get files(): ReadonlyMap<string, IndexedFile> {
    return this.byPath;
  }

  /** Takes over the caller's share of the file. */
  set(path: string, file: IndexedFile | undefined): void {
    const previous = this.byPath.get(path);
    if (previous) {
      this.byPath.delete(path);
      this.bySlot[previous.slot] = undefined;
      this.catalog.release(previous);
    }
    if (file) {
      this.byPath.set(path, file);
      this.bySlot[file.slot] = file;
    }
  }

  filesWith(field: Field, id: TermId): { file: IndexedFile; count: number }[] {
    const found: { file: IndexedFile; count: number }[] = [];
    this.catalog.postings[field].visit(id, (slot, count) => {
      const file = this.bySlot[slot];
      if (file) found.push({ file, count });
    });
    return found;
  }

  /** The definitions whose own name has these words, however it is spelled. */
  sitesNamedLike(name: string): Site[] {
    const key = nameKey(name);
    return this.filesWith("definitions", termId(key))
      .flatMap(({ file }) => file.definitions.map((definition) => ({ file, definition })))
      .filter(({ definition }) => nameKey(lastPart(definition.symbol)) === key)
      .sort((a, b) => a.file.path.localeCompare(b.file.path));
  }
}
