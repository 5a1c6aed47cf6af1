// Brings one file from the disk into the catalog.
import { lstatSync, readFileSync, type Stats } from "node:fs";
import { join } from "node:path";
import { blobId } from "../../system/git/blob-id.ts";
import { defaultExportName } from "../concept-names.ts";
import { syntaxOf } from "../parsing/grammars.ts";
import type { ParserThread } from "../parsing/parser-thread.ts";
import type { Catalog, FileId, StoredFacts } from "./catalog.ts";
import { isBinaryOrHuge, isGenerated, MAX_FILE_BYTES } from "./skipped-files.ts";

/** The longest tick of a file system's clock. A file that is written twice within one keeps its stamp. */
export const COARSEST_TICK_MS = 2000;
/** In place of a blob, for a file whose content the catalog knows nothing of. */
const UNREAD = "";

export type Parser = Pick<ParserThread, "parse">;

/** A file as it was read. It is the same for as long as it has that stamp. */
export interface ReadFile {
  id: FileId;
  stamp: string | undefined;
}

/** Parses each blob once, whichever worktree or master meets it first. */
export class FileLoader {
  readonly catalog: Catalog;
  private readonly parser: Parser;
  /** By key: parses that are under way, and those that failed. That may be the machine's fault, so it is not stored. */
  private readonly parses = new Map<string, Promise<StoredFacts | undefined>>();

  constructor(catalog: Catalog, parser: Parser) {
    this.catalog = catalog;
    this.parser = parser;
  }

  /** Lists a file without indexing it. */
  skip(path: string): FileId {
    return this.catalog.add(path, UNREAD);
  }

  /** This version of the file, if that needs no reading. */
  recall(path: string, blob: string): FileId | undefined {
    const known = this.catalog.find(path, blob);
    if (known !== undefined) return known;
    const facts = this.catalog.factsFor(keyOf(path, blob));
    return facts && this.catalog.add(path, blob, facts);
  }

  /** Reads a file, unless it is as it was. `like` is any blob of the repository. */
  async read(root: string, path: string, earlier?: ReadFile, like?: string): Promise<ReadFile> {
    const stats = unlessUnreadable(() => lstatSync(join(root, path), { throwIfNoEntry: false }));
    const stamp = stats && stampOf(stats);
    if (stamp && stamp === earlier?.stamp) return earlier;
    const isReadable = stats?.isFile() && stats.size <= MAX_FILE_BYTES;
    const content = isReadable && unlessUnreadable(() => readFileSync(join(root, path)));
    if (!content) return { id: this.skip(path), stamp };
    const blob = blobId(content, like);
    return { id: this.recall(path, blob) ?? (await this.index(path, blob, content.toString("utf8"))), stamp };
  }

  private async index(path: string, blob: string, source: string): Promise<FileId> {
    if (isBinaryOrHuge(source) || isGenerated(source)) return this.catalog.add(path, blob);
    const key = keyOf(path, blob);
    if (!this.parses.has(key)) this.parses.set(key, this.parse(key, path, source));
    const facts = await this.parses.get(key);
    return facts ? this.catalog.add(path, blob, facts) : this.skip(path);
  }

  private async parse(key: string, path: string, source: string): Promise<StoredFacts | undefined> {
    const facts = await this.parser.parse("facts", path, source).catch((error) => {
      this.parses.delete(key);
      throw error;
    });
    if (!facts) return undefined;
    this.parses.delete(key);
    return this.catalog.addFacts(key, facts);
  }
}

/** What changes when a file is written. Nothing for a file so new that it could be written again unnoticed. */
export function stampOf({ ino, size, mtimeMs, ctimeMs }: Stats): string | undefined {
  return Date.now() - ctimeMs < COARSEST_TICK_MS ? undefined : `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
}

/** A blob with all that its facts take from its path. */
function keyOf(path: string, blob: string): string {
  return `${blob} ${syntaxOf(path)} ${defaultExportName(path) ?? ""}`;
}

function unlessUnreadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
