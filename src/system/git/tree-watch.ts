// Finds what was written in a worktree between two moments, whichever command did it.
import { join } from "node:path";
import { unique } from "../../core/text.ts";
import { type Content, fileStamp, readContent } from "../files.ts";
import { gitOutput, records } from "./git.ts";
import { dirtyFiles, type GitStatus, gitStatus } from "./status.ts";

const MAX_KEPT_BYTES = 16 * 1024 * 1024;
const MAX_FILE_BYTES = 1024 * 1024;
const MAX_REFLOG_ENTRIES = 50;
/** Files that programs leave behind, for when no .gitignore names them. */
const BY_PRODUCT =
  /(?:^|\/)(?:__pycache__|node_modules|\.\w+_cache)\/|\.(?:log|tmp|bak|orig|rej|pyc|DS_Store)$/;

export interface FoundWrite {
  path: string;
  /** The file's earlier content. "committed" stands for what `FoundWrites.head` has at this path, if anything. */
  before: Content | "committed";
  /** Whether the file had no uncommitted change before, and nothing suggests that git put this one there. */
  isFresh: boolean;
}

export interface FoundWrites {
  writes: FoundWrite[];
  /** The commit that was checked out at the earlier moment. */
  head: string | null;
}

interface FileObservation {
  stamp: string;
  content: Content;
}

interface TreeObservation {
  /** Absent outside git. */
  status: GitStatus | undefined;
  files: Map<string, FileObservation>;
}

export class TreeWatch {
  private readonly worktree: string;
  private readonly inGit: boolean;
  private last: TreeObservation = { status: undefined, files: new Map() };
  private named: string[] = [];

  constructor(worktree: string, inGit: boolean) {
    this.worktree = worktree;
    this.inGit = inGit;
  }

  /** The branch at the last look. */
  get branch(): string | null {
    return this.last.status?.branch ?? null;
  }

  /** Starts from the tree as it is. `named` files are watched even where git does not list them. */
  async begin(named: string[]): Promise<void> {
    this.named = named;
    this.last = await this.look();
  }

  /** Notes a write that is accounted for, so that it is not found again. */
  expect(path: string, content: Content): void {
    const stamp = content === "unknown" ? fileStamp(join(this.worktree, path)) : "";
    this.last.files.set(path, { stamp, content });
  }

  /** What has been written since the last look, which this one replaces. */
  async takeWrites(): Promise<FoundWrites> {
    const earlier = this.last;
    const now = await this.look();
    this.last = now;

    const head = earlier.status?.head ?? null;
    const headMoved = head !== (now.status?.head ?? null);
    const wasDirty = new Set(earlier.status && dirtyFiles(earlier.status));
    const committed = headMoved ? await this.committedSince(head) : [];
    const { modified = [], untracked = [], stashes = 0, hasConflicts } = now.status ?? {};
    const byProducts = new Set(untracked.filter((path) => BY_PRODUCT.test(path)));
    const stashed = stashes - (earlier.status?.stashes ?? 0);
    // A checkout or a pull rewrites files too, but nobody here is their author. Stashed work is not undone.
    const watched = headMoved || stashed > 0 ? [] : [...earlier.files.keys()];
    const candidates = unique([...modified, ...untracked, ...committed, ...watched]).filter(
      (path) => !byProducts.has(path),
    );
    const gitWrote = hasConflicts || stashed < 0;

    const writes = candidates.flatMap((path): FoundWrite[] => {
      const before = earlier.files.get(path);
      if (before && isSame(before, now.files.get(path) ?? this.see(path, MAX_FILE_BYTES))) return [];
      return [
        { path, before: before ? before.content : "committed", isFresh: !wasDirty.has(path) && !gitWrote },
      ];
    });
    return { writes, head };
  }

  private async look(): Promise<TreeObservation> {
    const status = this.inGit ? await gitStatus(this.worktree) : undefined;
    const files = new Map<string, FileObservation>();
    let budget = MAX_KEPT_BYTES;
    for (const path of unique([...this.named, ...(status ? dirtyFiles(status) : [])])) {
      const observed = this.see(path, Math.min(budget, MAX_FILE_BYTES));
      if (Buffer.isBuffer(observed.content)) budget -= observed.content.length;
      files.set(path, observed);
    }
    return { status, files };
  }

  private see(path: string, maxBytes: number): FileObservation {
    const file = join(this.worktree, path);
    const stamp = fileStamp(file);
    const known = this.last.files.get(path);
    return known?.stamp === stamp ? known : { stamp, content: readContent(file, maxBytes) };
  }

  /** The files of the commits that `git commit` made here since HEAD was at `head`. */
  private async committedSince(head: string | null): Promise<string[]> {
    const reflog = [
      "log",
      "--walk-reflogs",
      "--no-show-signature",
      `-${MAX_REFLOG_ENTRIES}`,
      "--format=%H %gs",
    ];
    const entries = (await gitOutput(this.worktree, reflog).catch(() => "")).split("\n");
    const end = entries.findIndex((entry) => head !== null && entry.startsWith(head));
    const commits = entries.slice(0, Math.max(0, end)).flatMap((entry, index) => {
      const made = /^(\w+) commit(?: \(amend\))?:/.exec(entry)?.[1];
      return made ? [`${made} ${entries[index + 1]?.split(" ")[0]}\n`] : [];
    });
    if (commits.length === 0) return [];
    const names = ["diff-tree", "--stdin", "-r", "-z", "--name-only", "--no-commit-id", "--no-renames"];
    return records(await gitOutput(this.worktree, names, { input: commits.join("") }));
  }
}

function isSame(a: FileObservation, b: FileObservation): boolean {
  if (a.stamp === b.stamp) return true;
  if (Buffer.isBuffer(a.content) && Buffer.isBuffer(b.content)) return a.content.equals(b.content);
  return a.content === null && b.content === null;
}
