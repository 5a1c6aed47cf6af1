// What one tip of the base branch has changed that a worktree lacks. Files are read and parsed only when asked about.
import { lstatSync } from "node:fs";
import { join } from "node:path";
import { wordsOf } from "../../core/text.ts";
import type { Claim } from "../../intents/claim.ts";
import { type EditFootprint, footprintOfEdit, type OutlinedText } from "../../intents/edit-footprint.ts";
import { splitLines } from "../../intents/line-diff.ts";
import { mayHaveGrammar } from "../../registry/parsing/grammars.ts";
import type { Registry } from "../../registry/registry.ts";
import { fileStamp, readContent } from "../../system/files.ts";
import { Blobs } from "../../system/git/blobs.ts";
import { committedContents } from "../../system/git/committed.ts";
import { gitOutput, records } from "../../system/git/git.ts";
import { withScratchStore } from "../../system/git/scratch-store.ts";
import { isTakenIn } from "../edits/taken-in.ts";
import { findLandedCommits } from "./landed-commits.ts";
import type { MissingTip } from "./missing-tips.ts";

const MAX_TEXT_BYTES = 1024 * 1024;
const SUBMODULE = "160000";

export interface BaseParts {
  registry: Registry;
  gitFolder: string;
}

/** A file's blob where the worktree left the base branch, and at its tip. Null is no file. */
export interface ChangedFile {
  before: string | null;
  after: string | null;
}

export type FileChanges = Pick<EditFootprint, "claims" | "brokenContracts">;

export class BaseChanges {
  readonly worktree: string;
  readonly missing: MissingTip;
  /** The worktree's commits that the base has as a squash or a copy. */
  readonly landed: string[];
  readonly files: ReadonlyMap<string, ChangedFile>;
  readonly parts: BaseParts;
  /** By commit and path. Null for no file, and undefined for one that is binary or huge. */
  private readonly texts = new Map<string, string | null | undefined>();
  private readonly answers = new Map<string, { stamp: string; answer: Promise<unknown> }>();

  static async read(parts: BaseParts, worktree: string, missing: MissingTip): Promise<BaseChanges> {
    const files = await changedFiles(worktree, missing.fork, missing.tip);
    const landed = await withScratchStore(parts.gitFolder, (scratch) =>
      findLandedCommits(scratch, worktree, missing, new Set(files.keys())),
    );
    for (const commit of landed) {
      const since = await changedFiles(worktree, commit, missing.tip);
      for (const path of files.keys()) if (!since.has(path)) files.delete(path);
    }
    return new BaseChanges(parts, worktree, missing, landed, files);
  }

  private constructor(
    parts: BaseParts,
    worktree: string,
    missing: MissingTip,
    landed: string[],
    files: Map<string, ChangedFile>,
  ) {
    this.parts = parts;
    this.worktree = worktree;
    this.missing = missing;
    this.landed = landed;
    this.files = files;
  }

  /** What the base has done to a file as a whole. */
  claimOn(path: string): Claim {
    const { before, after } = this.files.get(path) ?? {};
    return { action: after === null ? "remove" : before === null ? "create" : "change", path, seen: true };
  }

  /** All that the base has done to a file, whether or not the worktree has done the same. */
  changesTo(path: string): Promise<FileChanges> {
    return this.remember(`changes ${path}`, "", async () => {
      const { fork, tip } = this.missing;
      const whole: FileChanges = { claims: [this.claimOn(path)], brokenContracts: [] };
      if (!mayHaveGrammar(path)) return whole;
      await this.load([tip, fork, ...this.landed], [path]);
      const [after, ...befores] = await Promise.all(
        [tip, fork, ...this.landed].map((commit) => this.outlineAt(commit, path)),
      );
      const [first = whole, ...others] = befores.flatMap((before): FileChanges | [] =>
        before === undefined || after === undefined
          ? []
          : footprintOfEdit({ worktree: this.worktree, path }, before, after),
      );
      return others.reduce(commonPart, first);
    });
  }

  /** Whether the worktree's file is without the base's change to it, or to this one symbol. */
  lacks(path: string, symbol?: string): Promise<boolean> {
    const file = join(this.worktree, path);
    return this.remember(`lacks ${path}#${symbol}`, fileStamp(file), async () => {
      if (symbol) {
        const [ours, theirs] = await Promise.all([
          this.outline(path, readText(file)),
          this.outlineAt(this.missing.tip, path),
        ]);
        return sourceOf(symbol, ours) !== sourceOf(symbol, theirs) && this.lacks(path);
      }
      const { before: base = null, after: result = null } = this.files.get(path) ?? {};
      const stats = lstatSync(file, { throwIfNoEntry: false });
      // A file that a sparse checkout leaves out is absent, and not removed.
      if (!stats?.isFile()) return stats !== undefined || result !== null;
      if (result === null || result === base) return true;
      const work = { path, claims: [], extent: { base, result, ranges: null } };
      return withScratchStore(
        this.parts.gitFolder,
        async (scratch) => !(await isTakenIn(new Blobs(scratch, this.worktree), work, file)),
      );
    });
  }

  /** By path: the text of each of these files at one end of the base's commits. Empty if it has none. */
  async textsAt(end: "fork" | "tip", paths: string[]): Promise<Map<string, string>> {
    const commit = this.missing[end];
    await this.load([commit], paths);
    return new Map(paths.map((path) => [path, this.texts.get(`${commit}:${path}`) ?? ""]));
  }

  /** Those of these files that have one of these words there. It parses nothing. */
  async thoseMentioning(end: "fork" | "tip", paths: string[], words: string[]): Promise<string[]> {
    const found: string[] = [];
    for (const [path, text] of words.length > 0 ? await this.textsAt(end, paths) : []) {
      const had = await this.remember(`words ${end} ${path}`, "", async () => new Set(wordsOf(text)));
      if (words.some((word) => had.has(word))) found.push(path);
    }
    return found;
  }

  /** The answer to a question, worked out again only when its `stamp` differs. A failure is not kept. */
  remember<T>(question: string, stamp: string, workOut: () => Promise<T>): Promise<T> {
    const known = this.answers.get(question);
    if (known?.stamp === stamp) return known.answer as Promise<T>;
    const answer = workOut();
    this.answers.set(question, { stamp, answer });
    answer.catch(() => this.answers.delete(question));
    return answer;
  }

  private async load(commits: string[], paths: string[]): Promise<void> {
    const wanted = commits
      .flatMap((commit) => paths.map((path) => ({ commit, path })))
      .filter(({ commit, path }) => !this.texts.has(`${commit}:${path}`));
    const contents = await committedContents(this.worktree, wanted);
    for (const [index, { commit, path }] of wanted.entries()) {
      const { before, after } = this.files.get(path) ?? {};
      // A partial clone lists files whose content it does not have.
      const isListed = commit === this.missing.tip ? after : commit === this.missing.fork && before;
      this.texts.set(`${commit}:${path}`, textOf(contents[index] ?? (isListed ? "unknown" : null)));
    }
  }

  private outlineAt(commit: string, path: string): Promise<OutlinedText | null | undefined> {
    return this.outline(path, this.texts.get(`${commit}:${path}`));
  }

  private async outline(
    path: string,
    text: string | null | undefined,
  ): Promise<OutlinedText | null | undefined> {
    return typeof text === "string"
      ? { text, definitions: await this.parts.registry.outline(path, text) }
      : text;
  }
}

/** A file's text. Null for no file, and undefined if it is unreadable, binary or huge. */
export function readText(file: string): string | null | undefined {
  return textOf(readContent(file, MAX_TEXT_BYTES));
}

function textOf(content: Buffer | null | "unknown"): string | null | undefined {
  if (content === null) return null;
  const isText = content !== "unknown" && content.length <= MAX_TEXT_BYTES && !content.includes(0);
  return isText ? content.toString() : undefined;
}

/** The files that differ between two commits. It costs the same however many commits lie between. */
async function changedFiles(worktree: string, from: string, to: string): Promise<Map<string, ChangedFile>> {
  const fields = records(await gitOutput(worktree, ["diff-tree", "-r", "-z", "--no-renames", from, to]));
  const blobOf = (id = ""): string | null => (/^0*$/.test(id) ? null : id);
  const files = new Map<string, ChangedFile>();
  for (let index = 0; index < fields.length; index += 2) {
    const [, mode, before, after] = fields[index]?.split(" ") ?? [];
    if (mode !== SUBMODULE)
      files.set(fields[index + 1] ?? "", { before: blobOf(before), after: blobOf(after) });
  }
  return files;
}

/** What is a change from both of two versions that the worktree has. */
function commonPart(one: FileChanges, other: FileChanges): FileChanges {
  const isIn = (list: { symbol?: string }[]) => (each: { symbol?: string }) =>
    list.some(({ symbol }) => symbol === each.symbol);
  return {
    claims: other.claims.filter(isIn(one.claims)),
    brokenContracts: other.brokenContracts.filter(isIn(one.brokenContracts)),
  };
}

function sourceOf(symbol: string, version: OutlinedText | null | undefined): string {
  const lines = splitLines(version?.text ?? "");
  return (version?.definitions ?? [])
    .filter((each) => each.symbol === symbol)
    .flatMap(({ firstLine, lastLine }) => lines.slice(firstLine - 1, lastLine))
    .join("\n");
}
