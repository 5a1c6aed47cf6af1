import type { Definition } from "../registry.ts";
import type { ParserThread } from "./parser-thread.ts";

const MOST_KEPT = 8;

interface CachedOutline {
  path: string;
  source: string;
  outline: Promise<Definition[] | undefined>;
}

/**
 * A cache of the latest outlines. An edit's two versions are asked about more than once, and the next edit
 * starts from the later one.
 */
export class RecentOutlines {
  private readonly parser: Pick<ParserThread, "parse">;
  private kept: CachedOutline[] = [];

  constructor(parser: Pick<ParserThread, "parse">) {
    this.parser = parser;
  }

  /** A file's outline. Undefined if the parser failed on it, and it is then tried again next time. */
  async of(path: string, source: string): Promise<Definition[] | undefined> {
    const known = this.kept.find((each) => each.path === path && each.source === source);
    if (known) return known.outline;
    const fresh = { path, source, outline: this.parser.parse("outline", path, source) };
    this.kept = [fresh, ...this.kept].slice(0, MOST_KEPT);
    if (!(await fresh.outline.catch(() => undefined))) this.kept = this.kept.filter((each) => each !== fresh);
    return fresh.outline;
  }
}
