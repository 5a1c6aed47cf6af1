import { existsSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import picomatch from "picomatch";
import { unique } from "../core/text.ts";
import { git } from "../system/git.ts";
import { pathWithin, realDestination } from "../system/paths.ts";
import { isSourceFile } from "./names.ts";

const SEARCH_TIMEOUT_MS = 4000;
const MAX_FILES_READ = 2000;
const MAX_FILE_BYTES = 1024 * 1024;
const MAX_LINE_LENGTH = 400;

export interface Sightings {
  /** The name occurs somewhere, if only in a comment. */
  occurs: boolean;
  definedIn: string[];
}

/** Answers questions about one worktree's files, as they are now. */
export class SourceTree {
  private readonly root: string;
  private readonly cwd: string;
  private listing: Promise<string[]> | undefined;

  constructor(root: string, cwd: string) {
    this.root = root;
    this.cwd = cwd;
  }

  has(path: string): boolean {
    return existsSync(join(this.root, path));
  }

  /** The path from the root, through `..` and symlinks; nothing if it leads outside. */
  locate(written: string): string | undefined {
    const candidates = [this.root, this.cwd].map((base) => realDestination(resolve(base, written)));
    return pathWithin(this.root, candidates.find(existsSync) ?? candidates[0] ?? "");
  }

  /** The one file whose path ends this way, for prose that says `reply.js` and means `lib/reply.js`. */
  async onlyFileEnding(suffix: string): Promise<string | undefined | "ambiguous"> {
    const matches = (await this.files()).filter((path) => path.endsWith(`/${suffix}`));
    return matches.length > 1 ? "ambiguous" : matches[0];
  }

  async filesMatching(glob: string): Promise<string[]> {
    const matches = picomatch(glob, { dot: true, nonegate: true });
    return (await this.files()).filter((path) => matches(path));
  }

  /** Where each name is defined, judged by the look of a line. `likelyFiles` are read first. */
  async findNames(names: string[], likelyFiles: string[]): Promise<Map<string, Sightings>> {
    const found = new Map(names.map((name): [string, Sightings] => [name, { occurs: false, definedIn: [] }]));
    if (names.length === 0) return found;

    const scope = this.has(".git") ? ["--untracked"] : ["--no-index", "--exclude-standard"];
    const patterns = names.flatMap((name) => ["-e", name]);
    const matching = await this.gitPaths(["grep", "-zlIwF", ...scope, ...patterns]);
    const searches = [...found].map(([name, sightings]) => ({
      name,
      sightings,
      defines: definitionOf(name),
    }));

    for (const path of unique([...likelyFiles, ...matching]).slice(0, MAX_FILES_READ)) {
      const text = await this.read(path);
      for (const { name, sightings, defines } of searches.filter(({ name }) => text.includes(name))) {
        sightings.occurs = true;
        const isDefinition = (line: string): boolean =>
          line.length <= MAX_LINE_LENGTH && line.includes(name) && defines.test(line);
        if (isSourceFile(path) && text.split("\n").some(isDefinition)) sightings.definedIn.push(path);
      }
    }
    return found;
  }

  private files(): Promise<string[]> {
    // `git grep` lists a folder outside git too, which `git ls-files` cannot.
    this.listing ??= this.has(".git")
      ? this.gitPaths(["ls-files", "-z", "--cached", "--others", "--exclude-standard"])
      : this.gitPaths(["grep", "-zl", "--no-index", "--exclude-standard", "-e", ""]);
    return this.listing;
  }

  private async read(path: string): Promise<string> {
    try {
      const file = join(this.root, path);
      const stats = await stat(file);
      return stats.isFile() && stats.size <= MAX_FILE_BYTES ? await readFile(file, "utf8") : "";
    } catch {
      return "";
    }
  }

  /** With no answer from git, names stay unplaced, and then collide by name alone. */
  private async gitPaths(args: string[]): Promise<string[]> {
    const result = await git(this.root, args, SEARCH_TIMEOUT_MS).catch(() => undefined);
    return result?.stdout.split("\0").slice(0, -1) ?? [];
  }
}

function definitionOf(identifier: string): RegExp {
  const name = `${identifier.replaceAll("$", "\\$")}(?![\\w$])`;
  const forms = [
    String.raw`\b(?:function\*?|class|interface|type|enum|struct|trait|record|def|fn|func)\s+(?:\([^)]*\)\s*)?${name}`,
    String.raw`^(?:export\s+|pub\s+)?(?:const|let|var|static)\s+${name}(?!.*\brequire\()`,
    String.raw`^${name}\s*=[^=]`,
    String.raw`(?:^\s*|\.)${name}\s*[:=]\s*(?:async\s+)?(?:function\b|\([^)]*\)\s*=>)`,
    String.raw`^\s*(?:(?!return|await|new|else)[\w<>[\],]+\s+)*${name}\s*\([^()'"]*\)[^;()=]*\{\s*$`,
  ];
  return new RegExp(String.raw`^(?!\s*(?://|#\s|\*|import\b)).*?(?:${forms.join("|")})`);
}
