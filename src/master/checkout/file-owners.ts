// Whose the uncommitted changes in one checkout are, as one session sees it.
import { join, relative } from "node:path";
import { containsPath } from "../../core/paths.ts";
import type { WorktreeFile } from "../../intents/change.ts";
import type { Footprint } from "../../intents/footprint.ts";
import { type Intent, isGranted } from "../../intents/intent.ts";
import { includesWorkOf, type Versions } from "../../intents/verdicts/uncommitted-work.ts";
import type { Registry } from "../../registry/registry.ts";
import { type Content, readContent } from "../../system/files.ts";
import { committedContents } from "../../system/git/committed.ts";
import { isCheckout } from "../../system/paths.ts";

const MAX_READ_BYTES = 2 * 1024 * 1024;
/** The most files whose lines are compared at once. Past it, a file is the work of all who have written in it. */
const MOST_FILES_READ = 200;

/** Where a version of a file is: in the working tree, or staged. */
export type Source = "tree" | "index";

export class FileOwners {
  private readonly checkout: string;
  private readonly registry: Registry;
  private readonly own: Intent[];
  private readonly others: Intent[];
  /** Each intent's footprints, by absolute path: a submodule is a checkout within their worktree. */
  private readonly footprints: Map<Intent, Map<string, Footprint>>;

  constructor(checkout: string, session: string, intents: readonly Intent[], registry: Registry) {
    this.checkout = checkout;
    this.registry = registry;
    const here = intents.filter((intent) => worktreesOf(intent).some((each) => containsPath(each, checkout)));
    this.own = here.filter((intent) => intent.session === session);
    this.others = here.filter((intent) => intent.session !== session);
    const byFile = ({ footprints }: Intent): Map<string, Footprint> =>
      new Map(footprints.map((footprint) => [join(footprint.worktree, footprint.path), footprint]));
    this.footprints = new Map(here.map((intent) => [intent, byFile(intent)]));
  }

  get isAlone(): boolean {
    return this.others.length === 0;
  }

  /** Whether the session has written in this file. A write that went unnoticed counts if its plan names the file. */
  isOwn(path: string): boolean {
    if (this.own.some((intent) => this.footprintOf(intent, path))) return true;
    const isOthers = this.others.some((intent) => this.footprintOf(intent, path));
    return !isOthers && this.own.some((intent) => this.plansToWrite(intent, path));
  }

  /** For each other intent, those of these uncommitted files that hold its changes. */
  async othersIn(paths: string[], source: Source): Promise<Map<Intent, string[]>> {
    const written = paths.filter((path) => this.others.some((other) => this.footprintOf(other, path)));
    const versions = await this.read(written.slice(0, MOST_FILES_READ), source);
    const holdsWork = (other: Intent, path: string): boolean => {
      if (this.isWriting(other, path)) return true;
      const [theirs, read] = [this.footprintOf(other, path), versions.get(path)];
      const own = this.own
        .flatMap((intent) => this.footprintOf(intent, path) ?? [])
        .reduce(joined, undefined);
      return theirs !== undefined && (!read || includesWorkOf(theirs, own, read));
    };
    const found = this.others.map(
      (other) => [other, paths.filter((path) => holdsWork(other, path))] as const,
    );
    return new Map(found.filter(([, files]) => files.length > 0));
  }

  footprintOf(intent: Intent, path: string): Footprint | undefined {
    return this.footprints.get(intent)?.get(join(this.checkout, path));
  }

  /** Whether a call of the other's that is still running may have written this file. */
  private isWriting(other: Intent, path: string): boolean {
    const file = join(this.checkout, path);
    if (!isGranted(other)) return false;
    return other.pending.some(
      ({ edits, unseenIn }) =>
        edits.some((edit) => join(edit.worktree, edit.path) === file) ||
        (unseenIn.length > 0 && this.plansToWrite(other, path) && !this.isOwn(path)),
    );
  }

  private plansToWrite({ worktree, claims }: Intent, path: string): boolean {
    const inWorktree = relative(worktree, join(this.checkout, path));
    return claims.some(
      (claim) => claim.action !== "use" && claim.path && containsPath(claim.path, inWorktree),
    );
  }

  /** The versions of those files that are text. Only one that the session has written too needs its symbols. */
  private async read(paths: string[], source: Source): Promise<Map<string, Versions>> {
    const { checkout, registry } = this;
    const versions = new Map<string, Versions>();
    if (paths.length === 0 || !isCheckout(checkout)) return versions;
    const contentsAt = (commit: string): Promise<(Buffer | null)[]> =>
      committedContents(
        checkout,
        paths.map((path) => ({ commit, path })),
      );
    const inHead = await contentsAt("HEAD");
    const inIndex = source === "index" ? await contentsAt(":0") : undefined;
    for (const [index, path] of paths.entries()) {
      const before = inHead[index] ?? null;
      const after = inIndex ? (inIndex[index] ?? null) : readContent(join(checkout, path), MAX_READ_BYTES);
      if (!isText(before) || !isText(after)) continue;
      const outline = async (content: Buffer | null): Promise<Versions["next"]> => {
        if (!content) return null;
        const text = content.toString();
        return { text, definitions: this.isOwn(path) ? await registry.outline(path, text) : undefined };
      };
      versions.set(path, { committed: await outline(before), next: await outline(after) });
    }
    return versions;
  }
}

/** The files that an intent has written, or has been allowed to. */
export function filesWrittenBy({ footprints, pending }: Intent): WorktreeFile[] {
  return [...footprints, ...pending.flatMap(({ edits }) => edits)];
}

function worktreesOf(intent: Intent): string[] {
  return [intent.worktree, ...filesWrittenBy(intent).map(({ worktree }) => worktree)];
}

/** A session may have had several intents, each with a footprint in the file. */
function joined(sum: Footprint | undefined, next: Footprint): Footprint | undefined {
  return sum
    ? { ...sum, claims: [...sum.claims, ...next.claims], wrote: [...sum.wrote, ...next.wrote] }
    : next;
}

function isText(content: Content): content is Buffer | null {
  return (
    content === null || (content !== "unknown" && content.length <= MAX_READ_BYTES && !content.includes(0))
  );
}
