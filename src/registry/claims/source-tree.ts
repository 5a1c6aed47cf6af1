import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import picomatch from "picomatch";
import { unique } from "../../core/text.ts";
import { pathWithin, realDestination } from "../../system/paths.ts";
import type { DefinitionSite, WorktreeIndex } from "../indexing/worktree-index.ts";
import { exactTerm } from "../terms.ts";
import { lastPart } from "./names.ts";

/** Answers questions about one worktree's files, as they are now. */
export class SourceTree {
  private readonly root: string;
  private readonly cwd: string;
  readonly index: WorktreeIndex;
  private readonly located = new Map<string, string | undefined>();
  private spaced: string[] | undefined;

  constructor(root: string, cwd: string, index: WorktreeIndex) {
    this.index = index;
    this.root = root;
    this.cwd = cwd;
  }

  has(path: string): boolean {
    return existsSync(join(this.root, path));
  }

  /** The path from the root, through `..` and symlinks; nothing if it leads outside. */
  locate(written: string): string | undefined {
    if (!this.located.has(written)) {
      const candidates = unique([this.root, this.cwd]).map((base) =>
        realDestination(asOnDisk(resolve(base, written))),
      );
      this.located.set(written, pathWithin(this.root, candidates.find(existsSync) ?? candidates[0] ?? ""));
    }
    return this.located.get(written);
  }

  /** The one file whose path ends this way, for prose that says `reply.js` and means `lib/reply.js`. */
  onlyFileEnding(suffix: string): string | undefined | "ambiguous" {
    const matches = this.index.paths.filter((path) => path.normalize().endsWith(`/${suffix}`));
    return matches.length > 1 ? "ambiguous" : matches[0];
  }

  /** The paths and file names with a space in them that this text spells out, longest first. */
  spacedPathsIn(text: string): string[] {
    this.spaced ??= this.index.paths.filter((path) => path.includes(" "));
    const spellings = this.spaced.flatMap((path) => [path, basename(path)].map((each) => each.normalize()));
    return spellings
      .filter((each) => each.includes(" ") && text.includes(each))
      .sort((a, b) => b.length - a.length);
  }

  filesMatching(glob: string): string[] {
    const matches = picomatch(glob, { dot: true, nonegate: true });
    return this.index.paths.filter((path) => matches(path.normalize()));
  }

  /** Where a symbol is defined. */
  sitesOf(symbol: string): DefinitionSite[] {
    const name = lastPart(symbol);
    return this.index.sitesNamedLike(name).filter(({ definition }) => lastPart(definition.symbol) === name);
  }

  /** Whether the name occurs somewhere, if only in a comment. */
  mentions(name: string): boolean {
    return this.index.filesWith("content", exactTerm(name)).length > 0;
  }
}

/** The path as it is spelled on disk. A plan's accents are composed, and those in a file's name may not be. */
function asOnDisk(path: string): string {
  if (path === path.normalize("NFD") || existsSync(path)) return path;
  const [folder, name] = [asOnDisk(dirname(path)), basename(path)];
  try {
    const entries = readdirSync(folder);
    return join(
      folder,
      entries.includes(name) ? name : (entries.find((each) => each.normalize() === name) ?? name),
    );
  } catch {
    return join(folder, name);
  }
}
