import { deserialize, serialize } from "node:v8";
import { defaultExportName } from "../concept-names.ts";
import { syntaxOf } from "../parsing/grammars.ts";
import type { Facts } from "../parsing/jobs.ts";
import type { ParserThread } from "../parsing/parser-thread.ts";
import type { IndexCache } from "./index-cache.ts";
import { isBinaryOrHuge, isGenerated } from "./skipped-files.ts";

/** A blob's facts, or null for content that is not indexed. */
export type FactsOrSkipped = Facts | null;

type Parser = Pick<ParserThread, "parse">;

/** Parses each blob once, whichever worktree or master meets it first. */
export class FactFinder {
  private readonly cache: IndexCache;
  private readonly parser: Parser;
  private readonly underway = new Map<string, Promise<FactsOrSkipped>>();

  constructor(cache: IndexCache, parser: Parser) {
    this.cache = cache;
    this.parser = parser;
  }

  recall(path: string, blob: string): FactsOrSkipped | undefined {
    const saved = this.cache.get(keyOf(path, blob));
    try {
      return saved && (deserialize(saved) as FactsOrSkipped);
    } catch {
      return undefined;
    }
  }

  async find(path: string, blob: string, content: Buffer): Promise<FactsOrSkipped> {
    const cached = this.recall(path, blob);
    if (cached !== undefined) return cached;
    const key = keyOf(path, blob);
    const found =
      this.underway.get(key) ?? this.extract(key, path, content).finally(() => this.underway.delete(key));
    this.underway.set(key, found);
    return found;
  }

  private async extract(key: string, path: string, content: Buffer): Promise<FactsOrSkipped> {
    const source = content.toString("utf8");
    const isSkipped = isBinaryOrHuge(source) || isGenerated(source);
    const found = isSkipped ? null : await this.parser.parse("facts", path, source);
    // A failure may have been the machine's, so the next master tries again.
    if (found !== undefined) this.cache.put(key, serialize(found));
    return found ?? null;
  }
}

/** A blob with all that its facts take from its path. */
function keyOf(path: string, blob: string): string {
  return `${blob} ${syntaxOf(path)} ${defaultExportName(path) ?? ""}`;
}
