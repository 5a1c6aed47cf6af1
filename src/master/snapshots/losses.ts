// Judges the changes that a look has found: who wrote each, whose work it erased, and what is to be put back.
import { basename } from "node:path";
import { unique } from "../../core/text.ts";
import { type Intent, isGranted, isLive } from "../../intents/intent.ts";
import type { LossOutcome } from "../../intents/losses/loss.ts";
import { type Permission, permissionOf, plansToWrite } from "../../intents/losses/permission.ts";
import {
  type Erasers,
  findErasers,
  findWriters,
  isOneSession,
  type Suspect,
} from "../../intents/losses/suspects.ts";
import type { Ledger } from "../../intents/moves/ledger.ts";
import { isLockfile, sharedFileMatcher } from "../../registry/shared-files.ts";
import type { Content } from "../../system/files.ts";
import { git } from "../../system/git/git.ts";
import type { FileSteps, Step } from "./file-steps.ts";
import { type FileErasure, FileWork } from "./file-work.ts";
import { committedVersion, type KnownTree, type Look, type Sighting } from "./look.ts";
import type { Heads, Loss, RunningCall, Writer } from "./records.ts";
import { blobOf, type Version, type Versions } from "./versions.ts";

/** How many files' committed contents are in memory at once. */
const FILES_AT_ONCE = 100;
const STEPS_ALWAYS_READ = 10;
/** Files that programs leave behind, for when no .gitignore names them. */
const BY_PRODUCT = /\.(?:log|tmp|bak|orig|rej|pyc|DS_Store)$/;

type SuspectCall = RunningCall & Suspect;

/** A loss, before it has been given the snapshot that it belongs to if no call was running. */
export type FoundLoss = Omit<Loss, "snapshot"> & { snapshot: string | undefined };

/** One party's loss from one file. */
interface Case extends Pick<Loss, "victim" | "outcome" | "isAuthorUnsure"> {
  erasers: Erasers<SuspectCall>;
  erasure: FileErasure;
}

export interface Judgement {
  sighting: Sighting;
  writers: SuspectCall[];
  /** Whose work the change is, if that is not its writers'. */
  authors?: Writer[];
  /** What the file is to hold, with any erased work put back. */
  result: Version;
  losses: FoundLoss[];
}

export interface JudgeParts {
  tree: KnownTree;
  look: Look;
  /** The commit of the stash entry that the calls have made since the last look. */
  stash: string | undefined;
  calls: RunningCall[];
  ledger: Ledger;
  steps: FileSteps;
  versions: Versions;
}

export function isByProduct({ path, known, watch }: Sighting): boolean {
  return BY_PRODUCT.test(path) && known?.watch !== "hidden" && watch !== "named";
}

export class LossJudge {
  private readonly parts: JudgeParts;
  private readonly intents = new Map<string, Promise<Intent | undefined>>();

  constructor(parts: JudgeParts) {
    this.parts = parts;
  }

  async judgeAll(): Promise<Judgement[]> {
    const { tree, look, versions } = this.parts;
    const judgements = look.sightings.map((sighting): Judgement => {
      const writers = sighting.change === "write" ? findWriters(this.suspectsOf(sighting)) : [];
      return { sighting, writers, result: sighting.version, losses: [] };
    });
    const atRisk = judgements
      .filter(({ sighting }) => sighting.known && sighting.change !== "none")
      .map((judgement) => ({
        judgement,
        steps: this.stepsThatMatter(judgement.sighting.path),
      }))
      .filter(({ judgement, steps }) => this.mayHaveLost(judgement.sighting, steps));
    const fork = atRisk.length > 0 ? await this.forkIfRewound() : undefined;

    for (let start = 0; start < atRisk.length; start += FILES_AT_ONCE) {
      const files = atRisk.slice(start, start + FILES_AT_ONCE);
      const paths = files.map(({ judgement }) => judgement.sighting.path);
      const heads = look.heads && tree.heads;
      const committed = this.committedIn(heads, paths);
      const atFork = fork && heads && { ...heads, commits: { ...heads.commits, ".": fork } };
      const kept = atFork ? this.committedIn(atFork, paths) : committed;
      for (const [index, { judgement, steps }] of files.entries()) {
        const workSince = (read: typeof committed): FileWork =>
          new FileWork(
            { sighting: judgement.sighting, steps, committed: () => read(index) },
            tree.worktree,
            versions,
          );
        const work = workSince(kept);
        await this.judgeFile(judgement, steps, work, kept === committed ? work : workSince(committed));
      }
    }
    for (const judgement of judgements) await this.judgeCommit(judgement);
    return judgements;
  }

  /** Gives the committed content of any of these paths, by its index. All are read when the first is asked for. */
  private committedIn(heads: Heads | undefined, paths: string[]): (index: number) => Promise<Content> {
    const { tree, versions } = this.parts;
    const files = paths.map((path) => ({ path, version: committedVersion(heads, path) }));
    let contents: Promise<Content[]> | undefined;
    return async (index) => {
      contents ??= versions.readAll(tree.worktree, files);
      return (await contents)[index] ?? null;
    };
  }

  /** Finds the live intents whose uncommitted work in one file another session's call has committed. */
  private async judgeCommit(judgement: Judgement): Promise<void> {
    const { tree, look, ledger, versions } = this.parts;
    const { sighting } = judgement;
    const { path, known, watch, version } = sighting;
    // If the file still has uncommitted changes, those may be the colleague's.
    if (!look.committed.has(path) || known?.watch !== "listed" || watch === "listed") return;
    const steps = this.parts.steps.of(path);
    for (const victim of ledger.counted.filter(isLive)) {
      const isVictim = wroteIt(victim.id);
      const writerLists = steps.map(({ writers }) => writers).filter(isVictim);
      if (writerLists.length === 0 || judgement.losses.some((loss) => loss.victim === victim.id)) continue;
      const erasers = findErasers(this.suspectsOf(sighting), victim.session);
      if (!erasers || erasers.certainty === "unclear") continue;
      const committed = (): Promise<Content> => this.committedIn(tree.heads, [path])(0);
      // It had uncommitted work in the file if removing the file would have erased some.
      const work = new FileWork({ sighting, steps, committed }, tree.worktree, versions);
      const hadWork =
        sighting.before === "absent"
          ? isVictim(steps.at(-1)?.writers ?? [])
          : await work.erasureIn("absent", isVictim);
      if (!hadWork) continue;
      this.addLoss(judgement, {
        victim: victim.id,
        erasers,
        erasure: { restored: version, replacesNewText: false, isTotal: false },
        outcome: "committed",
        isAuthorUnsure: writerLists.every((writers) => !isOneSession(writers)),
      });
    }
  }

  /** Finds what was lost from one file, and puts intents' work back in `result`. */
  private async judgeFile(
    judgement: Judgement,
    steps: Step[],
    work: FileWork,
    usersWork: FileWork,
  ): Promise<void> {
    const { sighting } = judgement;
    const released: string[] = [];
    const cases: Case[] = [];
    for (const { intent: id, session } of new Map(
      steps.flatMap(({ writers }) => writers.map((each) => [each.intent, each])),
    ).values()) {
      const erasers = findErasers(this.suspectsOf(sighting), session);
      if (!erasers) continue;
      const victim = await this.intent(id);
      if (victim && victim.state !== "abandoned")
        cases.push(...(await this.caseOf(victim, erasers, sighting, steps, work)));
      else released.push(id);
    }
    // Putting one's work back may bring a whole file back, with the others' in it.
    for (const each of cases.toSorted(
      (a, b) => Number(b.outcome === "put back") - Number(a.outcome === "put back"),
    )) {
      const isUntouched = judgement.result === sighting.version;
      const rest = isUntouched ? each.erasure : await work.erasureIn(judgement.result, wroteIt(each.victim));
      const erasure = rest ?? { ...each.erasure, restored: judgement.result };
      this.addLoss(judgement, { ...each, erasure, outcome: rest ? each.outcome : "put back" });
    }

    const erasers = findErasers(this.suspectsOf(sighting), null);
    if (!erasers?.calls.some((call) => !isTargeted(call, sighting.path))) return;
    if (isByProduct(sighting) && sighting.version !== "absent") return;
    // The work of an intent that the user has released is theirs.
    const isUsers = (writers: Writer[]): boolean => writers.every(({ intent }) => released.includes(intent));
    const erasure = await usersWork.erasureIn(judgement.result, isUsers);
    if (erasure)
      this.addLoss(judgement, { erasers, erasure, victim: null, outcome: "user's", isAuthorUnsure: false });
  }

  /** What one intent has lost from a file, if anything. */
  private async caseOf(
    victim: Intent,
    erasers: Erasers<SuspectCall>,
    sighting: Sighting,
    steps: Step[],
    work: FileWork,
  ): Promise<Case[]> {
    if (isByProduct(sighting) && !victim.changedFiles.includes(sighting.path)) return [];
    const permission = await this.permission(erasers.calls.at(-1), victim, sighting.path);
    const erasure =
      permission === "change" ? undefined : await work.erasureIn(sighting.version, wroteIt(victim.id));
    if (!erasure || (permission === "rewrite" && !erasure.isTotal)) return [];
    // Whoever resolves a conflict in finished work has to write both sides anew.
    if (!isGranted(victim) && (await work.isResolution())) return [];
    if (erasers.calls.length === 0 && !(erasure.isTotal && this.isAmongOthers(victim))) return [];

    const writerLists = steps.map(({ writers }) => writers).filter(wroteIt(victim.id));
    const isAuthorUnsure = writerLists.every((writers) => !isOneSession(writers));
    const mayBeErasersOwn = writerLists.every((writers) =>
      writers.some(({ call }) => erasers.calls.some((eraser) => eraser.call === call)),
    );
    const outcome = mayBeErasersOwn ? "unclear" : outcomeOf(erasure, erasers, permission);
    return [{ victim: victim.id, erasers, erasure, outcome, isAuthorUnsure }];
  }

  private addLoss(judgement: Judgement, { erasers: { calls }, erasure, ...loss }: Case): void {
    const isKept = loss.outcome === "committed" || this.parts.versions.has(erasure.restored);
    const outcome = isKept ? loss.outcome : "not kept";
    judgement.losses.push({
      ...loss,
      outcome,
      snapshot: calls.at(-1)?.snapshot,
      erasers: unique(calls.map(({ intent }) => intent)),
      commands: unique(calls.flatMap(({ command }) => command ?? [])),
      swap: { path: judgement.sighting.path, from: judgement.result, to: erasure.restored },
      replacesNewText: erasure.replacesNewText,
      stash: this.parts.stash,
    });
    if (outcome === "put back") judgement.result = erasure.restored;
  }

  /** A file's steps since the first by an intent that still counts, and the latest in any case. */
  private stepsThatMatter(path: string): Step[] {
    const { ledger } = this.parts;
    const steps = this.parts.steps.of(path);
    const isRecent = (index: number): boolean => index >= steps.length - STEPS_ALWAYS_READ;
    const first = steps.findIndex(
      ({ writers }, index) => isRecent(index) || writers.some(({ intent }) => ledger.find(intent)),
    );
    return steps.slice(first);
  }

  /** A quick look at whether anybody but the writer can have had work in the file. Most changes end here. */
  private mayHaveLost(sighting: Sighting, steps: Step[]): boolean {
    const suspects = this.suspectsOf(sighting);
    const sessions = unique(steps.flatMap(({ writers }) => writers.map(({ session }) => session)));
    if (sessions.some((session) => findErasers(suspects, session))) return true;
    if (suspects.every((call) => isTargeted(call, sighting.path))) return false;
    const beganClean = steps[0]?.before === "absent" || steps[0]?.before.startsWith("commit:");
    const isUnbroken = steps.every(
      ({ writers, after }, index) =>
        writers.length > 0 && after === (steps[index + 1]?.before ?? sighting.before),
    );
    return !(beganClean && isUnbroken);
  }

  private suspectsOf({ path, version }: Sighting): SuspectCall[] {
    const { calls, ledger, tree } = this.parts;
    return calls.flatMap((call): SuspectCall[] => {
      const edit = call.edits?.find((each) => each.path === path);
      if (call.edits && !edit) return [];
      const intent = ledger.find(call.intent);
      const clues = {
        ageMs: Date.now() - call.beganAt,
        announcedIt: edit !== undefined && (edit.blob === null || edit.blob === blobOf(version)),
        namesIt: namesFile(call.command ?? "", basename(path)),
        plansIt: intent !== undefined && plansToWrite(intent, { worktree: tree.worktree, path }),
      };
      return [{ ...call, ...clues }];
    });
  }

  private async permission(call: SuspectCall | undefined, victim: Intent, path: string): Promise<Permission> {
    const writer = call && (await this.intent(call.intent));
    if (!call || !writer) return "none";
    const isShared = sharedFileMatcher(call.context.sharedFiles)(path);
    return permissionOf(writer, victim, {
      file: { worktree: call.worktree, path },
      isTargeted: isTargeted(call, path),
      discards: call.discards,
      fileKind: isLockfile(path) ? "generated" : isShared ? "shared" : "own",
    });
  }

  /** Whether it is at work beside another session, whose background command may have erased its work. */
  private isAmongOthers(victim: Intent): boolean {
    const { counted } = this.parts.ledger;
    return isGranted(victim) && counted.some((other) => isLive(other) && other.session !== victim.session);
  }

  /** If the branch has lost commits since the last look, the last that it still has. Work in the others counts. */
  private async forkIfRewound(): Promise<string | undefined> {
    const { tree, look } = this.parts;
    const [before, after] = [tree.heads?.commits["."], look.heads?.commits["."]];
    if (!before || !after || before === after || !look.heads?.branch) return undefined;
    if (look.heads.branch !== tree.heads?.branch) return undefined;
    const fork = (await git(tree.worktree, ["merge-base", before, after])).stdout.trim();
    return fork && fork !== before ? fork : undefined;
  }

  private intent(id: string): Promise<Intent | undefined> {
    const found = this.intents.get(id) ?? findIntent(this.parts.ledger, id);
    this.intents.set(id, found);
    return found;
  }
}

/** An intent in any state. One that has ended is not found while a team master is away. */
export async function findIntent(ledger: Ledger, id: string): Promise<Intent | undefined> {
  const listing = (): Promise<Intent[]> => ledger.intents({ countedOnly: false, idPrefix: id });
  return (
    ledger.find(id) ??
    (
      await ledger
        .requireNoOutage()
        .then(listing)
        .catch(() => [])
    )[0]
  );
}

function outcomeOf(
  erasure: FileErasure,
  { certainty }: Erasers<SuspectCall>,
  permission: Permission,
): LossOutcome {
  if (permission === "discard") return "allowed";
  return certainty === "sure" || (certainty === "likely" && !erasure.replacesNewText)
    ? "put back"
    : "unclear";
}

function wroteIt(victim: string | null): (writers: Writer[]) => boolean {
  return (writers) => writers.some(({ intent }) => intent === victim);
}

function isTargeted({ edits }: SuspectCall, path: string): boolean {
  return edits?.some((edit) => edit.path === path && !edit.overwrites) ?? false;
}

function namesFile(command: string, name: string): boolean {
  return command.split(/[\s/'"`=<>|;&(),]+/).includes(name) || (name.includes(" ") && command.includes(name));
}
