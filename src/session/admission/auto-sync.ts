// Ends a hold by bringing into the waiter's tree the work that it lacks.
import { join } from "node:path";
import { v4 as uuid } from "uuid";
import { unique } from "../../core/text.ts";
import type { Intent } from "../../intents/intent.ts";
import type { Lacking } from "../../intents/verdict.ts";
import { baseVersion } from "../../intents/verdicts/taking-in.ts";
import { isInThisClone } from "../../intents/work-places.ts";
import { parentsOf, whyNotStackable } from "../../landing/sync/parents.ts";
import type { Parent, SyncRequest } from "../../landing/sync/request.ts";
import { readContent } from "../../system/files.ts";
import { hasMarker } from "../../system/git/conflict-markers.ts";
import { git } from "../../system/git/git.ts";
import { headCommit } from "../../system/git/head.ts";
import * as say from "../sync-messages.ts";
import type { AdmissionParts } from "./parts.ts";

const FETCH_EVERY_MS = 15_000;
const MAX_SEARCHED_BYTES = 32 * 1024 * 1024;

/** The tree that is synced. */
interface Target {
  worktree: string;
  branch: string | null;
}

/** How an attempt to end a hold went. `remark` is why it could not, as a line for the user. */
export type SyncAttempt = { outcome: "ask again" } | { outcome: "still held"; remark: string };

type Occasion = Pick<say.SyncReport, "base" | "summaries">;

interface Waiter {
  /** Its plan's summary. */
  summary: string;
  /** A command of another author's is running in its tree. */
  isTreeInUse: boolean;
}

export class AutoSync {
  /** The syncs that have changed a tree. */
  readonly reports: say.SyncReport[] = [];
  private readonly intent: string;
  private readonly parts: AdmissionParts;
  private fetchedAt = Number.NEGATIVE_INFINITY;

  constructor(intent: string, parts: AdmissionParts) {
    this.intent = intent;
    this.parts = parts;
  }

  async endHold(lacking: Lacking, target: Target, { summary, isTreeInUse }: Waiter): Promise<SyncAttempt> {
    if (isTreeInUse) return { outcome: "still held", remark: say.SUBAGENT_AT_WORK };
    const whyNot = await this.bringIn(lacking, target, summary);
    if (!whyNot) return { outcome: "ask again" };
    if (!lacking.isOverdue) return { outcome: "still held", remark: whyNot };
    // A sync that is only overdue is not worth a hold.
    this.parts.display.note(whyNot);
    await this.parts.master.request("forgoSync", { intent: this.intent });
    return { outcome: "ask again" };
  }

  /** Brings in a base branch that the tree's work could not land on. Returns why not, if it cannot. */
  bringInBase(
    target: Target,
    baseBranch: string,
    summaries: Occasion["summaries"],
  ): Promise<string | undefined> {
    return this.sync(target, { add: [], baseBranch, withBase: true }, { base: null, summaries });
  }

  /** The files in which a sync left a conflict that is still there. */
  unresolved(): string[] {
    const files = this.reports.flatMap(({ worktree, conflicts }) =>
      conflicts.map((path) => join(worktree, path)),
    );
    return unique(files).filter((file) => hasMarker(String(readContent(file, MAX_SEARCHED_BYTES))));
  }

  /** Brings in what is lacking, and tells the master. Returns why not, as a line for the user, if it cannot. */
  private async bringIn(
    { work, base }: Lacking,
    target: Target,
    summary: string,
  ): Promise<string | undefined> {
    const { master, settings } = this.parts;
    const listings = work.map(({ intent }) => master.request("status", { idPrefix: intent, all: true }));
    const others = (await Promise.all(listings)).flat();
    const parentsIn = (other: Intent): Parent[] => parentsOf(other).filter((parent) => !isAt(parent, target));
    const elsewhere = others.filter((other) => parentsIn(other).length > 0);
    const fault = elsewhere.map(whyNotStackable).find(Boolean);
    if (fault) return say.describeNoSync(fault, base);
    // The base branch itself is moved only when its user asks.
    if (base?.branch.endsWith(`/${target.branch}`)) return say.describeStaleBase(base);
    const teammates = others.filter((other) => !isInThisClone(other));
    const unpushed = await this.findUnpushed(teammates, target);
    if (unpushed) return say.describeUnpushed(unpushed);

    const syncsBefore = this.reports.length;
    const needsSync = elsewhere.length > 0 || base !== null;
    if (needsSync) {
      const summaries = { own: summary, theirs: elsewhere.map(({ plan }) => plan.summary) };
      const wanted = {
        add: elsewhere.flatMap(parentsIn),
        baseBranch: settings.baseBranch,
        withBase: base !== null,
      };
      const whyNot = await this.sync(target, wanted, { base, summaries });
      if (whyNot) return whyNot;
    }
    const hasChanged = this.reports.length > syncsBefore;
    // What a teammate has pushed may be only a part of their work. The master knows all of it, and looks for itself.
    const versions = [
      ...work
        .filter(({ intent }) => !teammates.some(({ id }) => id === intent))
        .map(({ version }) => version),
      ...(base ? [baseVersion(base)] : []),
    ];
    const commit = needsSync ? await headCommit(target.worktree) : null;
    await master.request("tookIn", { intent: this.intent, versions, commit, hasChanged });
    return teammates[0] && !hasChanged ? say.describeUnpushed(teammates[0]) : undefined;
  }

  /** Syncs the tree, and keeps a report if that changes it. Returns why not, if it cannot. */
  private async sync(
    { worktree, branch }: Target,
    wanted: Pick<SyncRequest, "add" | "baseBranch" | "withBase">,
    occasion: Occasion,
  ): Promise<string | undefined> {
    const { master, session, editsAreSeen, display } = this.parts;
    const { base } = occasion;
    const { followParents } = await import("../../landing/sync/following.ts");
    const { syncWorktree } = await import("../../landing/sync/with-master.ts");
    const { blockedBy } = await followParents(master, worktree, branch);
    if (blockedBy) return say.describeNoSync(blockedBy, base);

    const request: SyncRequest = {
      worktree,
      ...wanted,
      // Taking work out is the user's decision.
      isDropped: () => false,
      // A plain command could not resolve a conflict.
      onConflict: editsAreSeen ? "markers" : "change nothing",
      dryRun: false,
    };
    const result = await syncWorktree(master, request, { intent: this.intent, session });
    if (result.outcome === "blocked") return say.describeNoSync(result.reason, base);
    if (result.outcome === "conflict") return say.describeConflictingSync(result);
    if (result.outcome === "up to date") return undefined;
    this.reports.push({ ...result, ...occasion, id: uuid(), worktree });
    display.note(say.describeSyncToUser(result));
    return undefined;
  }

  /** Fetches teammates' branches, now and then. Returns one whose branch the remote does not have. */
  private async findUnpushed(teammates: Intent[], { worktree }: Target): Promise<Intent | undefined> {
    const isDue = performance.now() - this.fetchedAt >= FETCH_EVERY_MS;
    if (isDue && teammates.length > 0) this.fetchedAt = performance.now();
    for (const teammate of teammates) {
      const [parent] = parentsOf(teammate);
      const [, remote, branch] = /^([^/]+)\/(.+)$/s.exec(parent?.branch ?? "") ?? [];
      const ref = `refs/remotes/${remote}/${branch}`;
      if (!remote || (await git(worktree, ["check-ref-format", ref])).code !== 0) return teammate;
      const fetch = [
        "fetch",
        "--no-tags",
        "--no-write-fetch-head",
        "--",
        remote,
        `+refs/heads/${branch}:${ref}`,
      ];
      if (isDue) await git(worktree, fetch, { env: { GIT_TERMINAL_PROMPT: "0" } });
      if ((await git(worktree, ["rev-parse", "--verify", "--quiet", ref])).code !== 0) return teammate;
    }
    return undefined;
  }
}

function isAt(parent: Parent, { worktree, branch }: Target): boolean {
  return parent.worktree === worktree && parent.branch === branch;
}
