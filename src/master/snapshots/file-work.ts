// The uncommitted work that one file held before a change, and what the change has left of anybody's.
import { isDeepStrictEqual } from "node:util";
import { type Blame, type BlameStep, blameOf, withoutLineEnd } from "../../intents/losses/blame.ts";
import { type Erasure, findErasure } from "../../intents/losses/erasure.ts";
import type { Content } from "../../system/files.ts";
import { hasMarker } from "../../system/git/conflict-markers.ts";
import type { Step } from "./file-steps.ts";
import type { Sighting } from "./look.ts";
import type { Writer } from "./records.ts";
import { contentOf, linesOf, modeOf, type Version, type Versions } from "./versions.ts";

/** The largest file that is compared line by line. */
const MAX_COMPARED_BYTES = 4 * 1024 * 1024;

export type FileErasure = Omit<Erasure, "restored"> & { restored: Version };

export interface ChangedFile {
  sighting: Sighting;
  steps: Step[];
  /** Reading it starts git, and most changes are judged without it. */
  committed(): Promise<Content>;
}

export class FileWork {
  private readonly file: ChangedFile;
  private readonly worktree: string;
  private readonly versions: Versions;
  private blame: Promise<Blame<Writer>> | undefined;

  constructor(file: ChangedFile, worktree: string, versions: Versions) {
    this.file = file;
    this.worktree = worktree;
    this.versions = versions;
  }

  /** What the version `after` lacks of the work of those whom `isVictim` accepts. */
  async erasureIn(
    after: Version,
    isVictim: (writers: Writer[]) => boolean,
  ): Promise<FileErasure | undefined> {
    const { before, known, watch, version } = this.file.sighting;
    if (after === before) return undefined;
    const [beforeContent, afterContent] = [await this.versions.read(before), await this.versions.read(after)];
    const committed = await this.file.committed();
    const committedLines = this.comparableLines(committed, before);
    const beforeLines = this.comparableLines(beforeContent, before);
    const afterLines = this.comparableLines(afterContent, after);
    const isCommitted = (content: Content, lines: string[] | undefined): boolean =>
      isDeepStrictEqual(content, committed) ||
      (lines !== undefined &&
        isDeepStrictEqual(lines.map(withoutLineEnd), committedLines?.map(withoutLineEnd)));
    const wasListed = known?.watch === "listed";
    const isClean = wasListed && watch !== "listed" && after === version;

    if (isCommitted(beforeContent, beforeLines)) {
      // All that was uncommitted is its mode.
      const isModeReverted = isClean && isDeepStrictEqual(beforeContent, afterContent);
      return isModeReverted ? this.wholeFile(true, isVictim) : undefined;
    }
    const isRevert = after === "absent" || isCommitted(afterContent, afterLines);
    if (before === "absent") return isRevert ? this.wholeFile(true, isVictim) : undefined;
    if (!committedLines || !beforeLines || !afterLines) {
      if (Buffer.isBuffer(beforeContent) && isDeepStrictEqual(beforeContent, afterContent)) return undefined;
      const isOutOfGit = committed === null;
      return wasListed || isOutOfGit || known?.watch === "hidden"
        ? this.wholeFile(isRevert || isClean, isVictim)
        : undefined;
    }

    this.blame ??= this.replay(committedLines, beforeLines);
    const change = { committed: committedLines, before: beforeLines, after: afterLines, isRevert };
    const erasure = findErasure(change, await this.blame, isVictim);
    if (!erasure) return undefined;
    // A few lines would make no sense without the rest of their file.
    if (after === "absent") return { restored: before, replacesNewText: false, isTotal: true };
    const mode = modeOf(isRevert ? before : after);
    return { ...erasure, restored: await this.versions.keep(contentOf(erasure.restored), mode) };
  }

  /** Whether the change resolves a conflict in the file. To remove the file, or to revert it, is not to. */
  async isResolution(): Promise<boolean> {
    const { sighting, committed } = this.file;
    const before = await this.versions.read(sighting.before);
    if (!Buffer.isBuffer(before) || !hasMarker(before.toString("latin1"))) return false;
    const after = await this.versions.read(sighting.version);
    return Buffer.isBuffer(after) && after.length > 0 && !isDeepStrictEqual(after, await committed());
  }

  /** The erasure of work that has no lines: a deletion, a mode, a link or a binary file. It is its last writer's. */
  private wholeFile(isRevert: boolean, isVictim: (writers: Writer[]) => boolean): FileErasure | undefined {
    const { before } = this.file.sighting;
    const step = this.file.steps.findLast(({ after, writers }) => after === before && writers.length > 0);
    if (!isVictim(step?.writers ?? [])) return undefined;
    return { restored: before, replacesNewText: !isRevert, isTotal: isRevert };
  }

  private async replay(committed: string[], current: string[]): Promise<Blame<Writer>> {
    const { sighting, steps } = this.file;
    const wanted = steps.flatMap(({ before, after }) => [before, after]);
    const contents = await this.versions.readAll(
      this.worktree,
      wanted.map((version) => ({ path: sighting.path, version })),
    );
    const lines = wanted.map((version, index) => this.comparableLines(contents[index] ?? null, version));
    const readable = steps.flatMap(({ writers }, index): BlameStep<Writer>[] => {
      const [before, after] = lines.slice(2 * index);
      return before && after ? [{ before, after, writers }] : [];
    });
    return blameOf(committed, readable, current);
  }

  private comparableLines(content: Content, version: Version): string[] | undefined {
    return Buffer.isBuffer(content) && content.length > MAX_COMPARED_BYTES
      ? undefined
      : linesOf(content, version);
  }
}
