// One tool call that may write, from asking for it to finding what it did.
import { dirname, join, relative } from "node:path";
import { v4 as uuid } from "uuid";
import { redact } from "../../core/redaction.ts";
import { truncate, unique } from "../../core/text.ts";
import type { Change, Edit, WrittenEdit } from "../../intents/change.ts";
import type { FileEdit } from "../../intents/edit.ts";
import { Drafts } from "../../system/drafts.ts";
import { type Content, fileStamp, readContent } from "../../system/files.ts";
import type { WorktreeFinder } from "../../system/git/worktree-finder.ts";
import { realDestination } from "../../system/paths.ts";
import { scriptRunBy, type ToolEffect } from "../checkpoints.ts";
import type { UncheckedWrite } from "./altered-calls.ts";
import { type PlacedStashStep, placeHazards } from "./placed-hazards.ts";

const MAX_EDITED_BYTES = 32 * 1024 * 1024;
const LONGEST_LABEL = 2000;

/** An edit that the call said it would make. `stamp` is that of the file beforehand. */
interface Announced {
  edit: Edit;
  stamp: string;
  before: Content;
  after: Content;
}

interface TakenWrite {
  write: WrittenEdit;
  content: Content;
}

export class GuardedCall {
  readonly id: string = uuid();
  readonly author: string;
  /** It was allowed and then not run; see `reserve`. */
  isReservation = false;
  hasWaited = false;
  /** The worktrees in which it may write anything. */
  unseenIn: string[] = [];
  /** The change that the master was last asked about. */
  change: Change | undefined;
  stashSteps: PlacedStashStep[] = [];
  /** Why it was turned down with no verdict, if it was. */
  objection: string | undefined;
  /** The writes that were made with no check, and are yet to be reported. */
  readonly unchecked: TakenWrite[] = [];
  readonly effect: ToolEffect;
  private readonly scratchFolder: string;
  private readonly copies: GuardedCall[] = [];
  private readonly drafts: Drafts;
  private unwritten: Announced[] = [];

  constructor(effect: ToolEffect, author: string, scratchFolder: string) {
    this.effect = effect;
    this.author = author;
    this.scratchFolder = scratchFolder;
    this.drafts = new Drafts(scratchFolder, this.id);
  }

  get command(): string | undefined {
    return this.effect.kind === "shell" ? this.effect.command : undefined;
  }

  /** Its command or its tool, as a snapshot names it. Null for an edit. */
  get label(): string | null {
    const { effect } = this;
    if (effect.kind === "edit") return null;
    const tool = effect.kind === "change" ? effect.tool : undefined;
    return truncate(redact(this.command ?? tool ?? "a command"), LONGEST_LABEL);
  }

  get hasMoreToWrite(): boolean {
    return this.unwritten.length > 0 || this.unseenIn.length > 0 || this.unchecked.length > 0;
  }

  /** The same call, for the master of another clone. */
  copy(): GuardedCall {
    const copy = new GuardedCall(this.effect, this.author, this.scratchFolder);
    this.copies.push(copy);
    return copy;
  }

  /** What it would do to the files as they are now, which may differ after every wait. */
  async describe(ownWorktree: string, worktrees: WorktreeFinder): Promise<Change> {
    const { effect } = this;
    if (effect.kind === "edit") {
      const announced = await Promise.all(effect.edits.map((edit) => this.announce(edit, worktrees)));
      this.unwritten = announced.filter((each) => each !== undefined);
      return { call: this.id, edits: this.unwritten.map(({ edit }) => edit), discards: [], unseenIn: [] };
    }
    const script = scriptRunBy(effect);
    const cwd = script ? realDestination(script.cwd) : ownWorktree;
    const {
      discards = [],
      refMoves = [],
      stashSteps = [],
    } = script ? await placeHazards(script, worktrees) : {};
    this.stashSteps = stashSteps;
    this.unseenIn = unique([
      (await worktrees.find(cwd)) ?? ownWorktree,
      ...discards.map(({ worktree }) => worktree),
    ]);
    return {
      call: this.id,
      edits: [],
      discards,
      refMoves,
      stash: stashUseOf(stashSteps),
      unseenIn: this.unseenIn,
    };
  }

  /** Its announced edits that have reached the disk since the last look. */
  takeWrites(): TakenWrite[] {
    if (this.isReservation) return [];
    const fileOf = ({ edit }: Announced): string => join(edit.worktree, edit.path);
    const written = this.unwritten.filter((each) => fileStamp(fileOf(each)) !== each.stamp);
    this.unwritten = this.unwritten.filter((each) => !written.includes(each));
    const announced = written.map((each): TakenWrite => {
      // Reading it back could pick up another session's edit as well.
      const content = each.after === "unknown" ? readContent(fileOf(each), MAX_EDITED_BYTES) : each.after;
      return { write: { ...each.edit, after: this.drafts.save(content), kind: "announced" }, content };
    });
    return [...announced, ...this.unchecked.splice(0)];
  }

  /** Adds writes that were made with no check, to be reported with its own. */
  addUnchecked(writes: UncheckedWrite[]): void {
    this.unchecked.push(...writes.map((each) => this.describeUnchecked(each)));
  }

  /** What a file that it has yet to write held when it was judged. */
  contentBefore(file: string): Content | undefined {
    return this.unwritten.find(({ edit }) => join(edit.worktree, edit.path) === file)?.before;
  }

  /**
   * Notes that it was allowed and then not run. Its edits stay ahead of others until its author has made the
   * call again.
   */
  reserve(): void {
    this.isReservation = true;
    this.unseenIn = [];
    for (const copy of this.copies) copy.reserve();
  }

  giveUp(): void {
    this.unwritten = [];
  }

  /** Removes its drafts. Call it only once the master has no more use for them. */
  dispose(): void {
    this.drafts.remove();
  }

  private describeUnchecked({ before, after, ...file }: UncheckedWrite): TakenWrite {
    const versions = { before: this.drafts.save(before), after: this.drafts.save(after) };
    return { write: { ...file, ...versions, overwrites: true, kind: "fresh" }, content: after };
  }

  private async announce(
    { file, apply }: FileEdit,
    worktrees: WorktreeFinder,
  ): Promise<Announced | undefined> {
    const worktree = await worktrees.find(dirname(file));
    if (!worktree) return undefined;
    const stamp = fileStamp(file);
    const before = readContent(file, MAX_EDITED_BYTES);
    const after = before === "unknown" ? before : apply(before ?? undefined);
    const fromNothing = apply(undefined);
    const overwrites = !Buffer.isBuffer(after) || (Buffer.isBuffer(fromNothing) && fromNothing.length > 0);
    const versions = { before: this.drafts.save(before), after: this.drafts.save(after) };
    return {
      edit: { worktree, path: relative(worktree, file), ...versions, overwrites },
      stamp,
      before,
      after,
    };
  }
}

function stashUseOf(steps: PlacedStashStep[]): Change["stash"] {
  if (steps.some((step) => "entry" in step)) return "takes";
  return steps.some(({ kind }) => kind !== "autostash") ? "adds" : undefined;
}
