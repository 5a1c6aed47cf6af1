import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative, resolve } from "node:path";
import picomatch from "picomatch";
import { containsPath } from "../../core/paths.ts";
import { unique } from "../../core/text.ts";
import { pathWithin, realDestination } from "../../system/paths.ts";
import type { DefinitionSite, WorktreeIndex } from "../indexing/worktree-index.ts";
import type { IndexedDefinition } from "../parsing/jobs.ts";
import { exactTerm } from "../terms.ts";
import { lastPart } from "./names.ts";

/** Answers questions about one worktree's files, as they are now. */
export class SourceTree {
  private readonly root: string;
  /** The folder in which the plan was stated, from the root. */
  readonly folder: string;
  readonly index: WorktreeIndex;
  private readonly located = new Map<string, string | undefined>();
  /** The folders that answers have searched. The index has to be up to date in these, for them to be right. */
  readonly searched = new Set<string>();

  constructor(root: string, cwd: string, index: WorktreeIndex) {
    this.index = index;
    this.root = root;
    this.folder = pathWithin(root, realDestination(cwd)) ?? ".";
  }

  has(path: string): boolean {
    return existsSync(join(this.root, path));
  }

  /** The path from the root, through `..` and symlinks; nothing if it leads outside. */
  locate(written: string): string | undefined {
    if (!this.located.has(written)) this.located.set(written, pathWithin(this.root, this.meantBy(written)));
    return this.located.get(written);
  }

  /** Whether a file or folder has just this name, in the plan's folder or the root. */
  hasExactly(written: string): boolean {
    return this.has(join(this.folder, written)) || this.has(written);
  }

  /** The one file whose path ends this way, for prose that says `reply.js` and means `lib/reply.js`. */
  onlyFileEnding(suffix: string): string | undefined | "ambiguous" {
    const matches = this.nearest(this.search(".").pathsEnding(suffix));
    return matches.length > 1 ? "ambiguous" : matches[0];
  }

  /** The paths and file names with a space in them that this text spells out, longest first. */
  spacedPathsIn(text: string): string[] {
    const spellings = this.search(".")
      .pathsWithSpaces()
      .flatMap((path) => [path, relative(this.folder, path), basename(path)].map((each) => each.normalize()));
    return spellings
      .filter((each) => each.includes(" ") && text.includes(each))
      .sort((a, b) => b.length - a.length);
  }

  /** The files that a glob matches from the plan's folder, or failing that from the root. */
  filesMatching(glob: string): string[] {
    for (const base of unique([this.folder, "."])) {
      // The folders before the first star are taken literally: `(shop)` and `[id]` are common names.
      const [, start = "", rest = ""] = /^([^*{]*\/)?(.*)$/s.exec(glob) ?? [];
      const folder = pathWithin(this.root, realDestination(asOnDisk(resolve(this.root, base, start))));
      if (folder === undefined) continue;
      const matches = picomatch(rest, { dot: true, nonegate: true });
      const found = this.search(folder)
        .pathsUnder(folder)
        .filter((path) => matches(path.slice(folder === "." ? 0 : folder.length + 1).normalize()));
      if (found.length > 0) return found;
    }
    return [];
  }

  /** Where a symbol is defined. */
  sitesOf(symbol: string): DefinitionSite[] {
    const name = lastPart(symbol);
    return this.search(".")
      .sitesNamedLike(name)
      .filter(({ definition }) => lastPart(definition.symbol) === name);
  }

  /** Whether this file defines a symbol of that name. */
  defines(path: string, symbol: string): boolean {
    return this.definitionsIn(path).some((each) => lastPart(each.symbol) === lastPart(symbol));
  }

  definitionsIn(path: string): IndexedDefinition[] {
    return this.index.fileAt(path)?.definitions ?? [];
  }

  /** Whether the name occurs somewhere, if only in a comment. */
  mentions(name: string): boolean {
    return this.search(".").postingsOf("content", exactTerm(name)).length > 0;
  }

  sourceFilesUsing(name: string): number {
    return this.index.countWithRole(this.search(".").postingsOf("content", exactTerm(name)), "source");
  }

  private search(folder: string): WorktreeIndex {
    this.searched.add(folder);
    return this.index;
  }

  /**
   * The real path that is meant. It starts from the plan's folder, unless more of it exists from the root:
   * in `web`, `index.js` and `web/index.js` are one file.
   */
  private meantBy(written: string): string {
    const from = (base: string, path: string): string => realDestination(asOnDisk(resolve(base, path)));
    if (written.startsWith("~/")) return from(homedir(), written.slice(2));
    const here = from(join(this.root, this.folder), written);
    if (/^\.\.?(?:\/|$)/.test(written) && missingParts(here) <= 1) return here;
    const fromRoot = from(this.root, written.replace(/^\/(?=.)/, ""));
    // `/src/a.js` is in the repository only if that is the one place where it exists.
    if (written.startsWith("/")) return existsSync(fromRoot) && !existsSync(here) ? fromRoot : here;
    return pathWithin(this.root, fromRoot) && missingParts(fromRoot) < missingParts(here) ? fromRoot : here;
  }

  /** Those of the paths that lie in the plan's folder, if any do. */
  private nearest(paths: string[]): string[] {
    const near = paths.filter((path) => containsPath(this.folder, path));
    return near.length > 0 ? near : paths;
  }
}

/** How many of a path's last parts do not exist. */
function missingParts(path: string): number {
  let missing = 0;
  for (let each = path; !existsSync(each); each = dirname(each)) missing++;
  return missing;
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
