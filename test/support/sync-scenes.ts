// Seeded scenes of 2 to 8 agents that edit what they find, while the base moves and their parents land or are dropped.
// Each edit appends a word of its own to a line, so a change that is lost or doubled shows in a count of the words.
import assert from "node:assert/strict";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { SyncRequest } from "../../src/landing/sync/request.ts";
import { Branch } from "./branches.ts";

const FILES = ["a.txt", "src/b.txt"];
const LINES_TO_A_FILE = 3;

interface Edit {
  word: string;
  author: Branch;
  file: string;
  line: number;
}

/** Plays one scene, and returns how many syncs it made. Throws, with what happened, if anything is wrong. */
export async function playScene(seed: number): Promise<number> {
  const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "tether-scene-")));
  const scene = new Scene(seed, root);
  try {
    await scene.play();
    return scene.syncs;
  } catch (error) {
    throw new Error(`scene ${seed}: ${(error as Error).message}\n  ${scene.story.join("\n  ")}`);
  } finally {
    fs.rmSync(root, { recursive: true, force: true });
  }
}

class Scene {
  readonly story: string[] = [];
  syncs = 0;
  private state: number;
  private readonly main: Branch;
  private agents: Branch[];
  private readonly dropped: Branch[] = [];
  private readonly edits: Edit[] = [];

  constructor(seed: number, root: string) {
    this.state = seed;
    const text = (file: string): string =>
      Array.from(
        { length: LINES_TO_A_FILE },
        (_, line) => `${file} ${line}:\n${line}a\n${line}b\n${line}c\n`,
      ).join("");
    this.main = Branch.init(root, Object.fromEntries(FILES.map((file) => [file, text(file)])));
    this.agents = Array.from({ length: 2 + (seed % 7) }, (_, index) => this.main.branch(`agent${index}`));
  }

  async play(): Promise<void> {
    for (const agent of [...this.agents]) {
      if (this.agents.includes(agent)) await this.edit(agent);
      while (this.agents.length > 0 && this.chance(0.55)) await this.somethingHappens(this.pick(this.agents));
    }
    if (this.chance(0.4)) await this.syncAllThenMergeAll();
    while (this.agents.length > 0) await this.land(this.pick(this.agents), true);
    const wanted = this.edits.filter(({ author }) => !this.dropped.includes(author)).map(({ word }) => word);
    assert.deepEqual(wordsIn(this.main).sort(), wanted.sort(), "the base has not each change once");
  }

  /** Once every branch is up to date, plain `git merge` takes them all, in any order. */
  private async syncAllThenMergeAll(): Promise<void> {
    const tips = (): string => this.main.git("for-each-ref", "refs/heads");
    for (const agent of this.agents) agent.commit();
    for (let [round, before] = [0, ""]; before !== tips(); round++) {
      assert.ok(round <= this.agents.length + 1, "the syncs never settle");
      before = tips();
      for (const agent of this.agents) await this.sync(agent);
    }
    while (this.agents.length > 0) {
      const agent = this.pick(this.agents);
      this.story.push(`${agent.name} is merged as it is`);
      this.main.git("merge", "--no-edit", agent.name);
      this.leave(agent);
    }
  }

  private somethingHappens(agent: Branch): Promise<void> | void {
    return this.pick([
      () => this.edit(agent),
      () => this.edit(agent),
      () => this.land(agent, this.chance(0.6)),
      () => this.land(agent, this.chance(0.6)),
      () => this.moveBase(),
      () => this.rewrite(agent),
      () => this.drop(agent),
      () => this.sync(agent),
    ])();
  }

  /** The agent syncs with whoever has changed a line, as at a collision, and then changes it too. */
  private async edit(agent: Branch): Promise<void> {
    const { file, line } = this.pickLine();
    const [has, landed] = [wordsIn(agent), wordsIn(this.main)];
    const onLine = this.edits.filter((each) => each.file === file && each.line === line);
    const isOff = ({ word, author }: Edit): boolean => has.includes(word) === this.dropped.includes(author);
    const missing = onLine.filter((each) => isOff(each) && !this.dropped.includes(each.author));
    if (onLine.some(isOff)) {
      const authors = new Set(
        missing.filter(({ word }) => !landed.includes(word)).map(({ author }) => author),
      );
      const add = [...authors].map((author) => author.work(...FILES));
      await this.sync(agent, { add, withBase: missing.some(({ word }) => landed.includes(word)) });
      for (const { word } of missing)
        assert.ok(wordsIn(agent).includes(word), `${agent.name} did not get ${word}`);
    }
    this.append(agent, file, line);
    const next = this.pick(["commits", "commits", "stages", "leaves"]);
    this.story.push(`  and ${next} it`);
    if (next === "commits") agent.commit();
    if (next === "stages") agent.git("add", "--all");
    if (this.chance(0.3)) agent.write({ [`${agent.name}.notes`]: "Untracked\n" });
  }

  private moveBase(): void {
    const { file, line } = this.pickLine();
    const landed = wordsIn(this.main);
    const isTaken = this.edits.some(
      (each) => each.file === file && each.line === line && !landed.includes(each.word),
    );
    if (isTaken) this.story.push("main adds a file");
    else this.append(this.main, file, line);
    this.main.commit(isTaken ? { [`news${this.story.length}`]: `${this.story.length}\n` } : {});
  }

  /** The user amends or rebases a branch. They give up on a conflict. */
  private rewrite(agent: Branch): void {
    const isAmend = this.chance(0.5) && agent.log().length > 0;
    this.story.push(`${agent.name} is ${isAmend ? "amended" : "committed and rebased"}`);
    if (isAmend)
      agent.git("commit", "--amend", "--all", "--allow-empty", "--message", `Amend ${this.story.length}`);
    else agent.commit().tries(["rebase", "main"], ["rebase", "--abort"]);
  }

  /** Work is dropped only if none of it has landed, and nobody has written on after it: that is a true conflict. */
  private drop(agent: Branch): void {
    const landed = wordsIn(this.main);
    const isNeeded = (edit: Edit, at: number): boolean =>
      landed.includes(edit.word) ||
      this.edits
        .slice(at)
        .some(({ file, line, author }) => file === edit.file && line === edit.line && author !== agent);
    if (this.edits.some((edit, at) => edit.author === agent && isNeeded(edit, at))) return;
    this.story.push(`${agent.name} is dropped`);
    this.dropped.push(agent);
    this.leave(agent);
  }

  /** A branch that has just been synced must merge. One that has not may, and is synced if it does not. */
  private async land(agent: Branch, isFinished: boolean): Promise<void> {
    const how = this.pick(["merged", "squashed", "rebased"]);
    agent.commit();
    const merges = (): boolean => {
      const isClean = this.main.tries(["merge", "--squash", agent.name], ["reset", "--hard"]);
      if (isClean && how !== "squashed") this.main.git("reset", "--hard");
      return isClean;
    };
    if (this.dropped.length > 0 || this.chance(0.5) || !merges()) {
      await this.sync(agent);
      assert.ok(merges(), `${agent.name} conflicts after a sync`);
    }
    this.story.push(`${agent.name} is ${how}`);
    const commits = agent.git("rev-list", "--reverse", "main..").split("\n");
    const pick = ["cherry-pick", "-x", "--keep-redundant-commits", ...commits];
    const isLinear = commits[0] !== "" && agent.git("rev-list", "--merges", "main..") === "";
    if (how === "squashed") this.main.commit({}, `Squash ${agent.name}`);
    else if (how === "merged" || !isLinear || !this.main.tries(pick, ["cherry-pick", "--abort"]))
      this.main.git("merge", "--no-edit", agent.name);
    if (isFinished) this.leave(agent);
  }

  private leave(agent: Branch): void {
    this.agents = this.agents.filter((each) => each !== agent);
    if (!this.chance(0.5)) return;
    this.story.push("  and deleted");
    this.main.remove(agent);
  }

  private async sync(agent: Branch, request: Partial<SyncRequest> = {}): Promise<void> {
    this.story.push(
      `${agent.name} syncs with ${[request.withBase !== false && "main", ...(request.add ?? []).map(({ branch }) => branch)].filter(Boolean)}`,
    );
    this.syncs++;
    const isDropped = (name: string | null): boolean => this.dropped.some((each) => each.name === name);
    const [had, notes] = [wordsIn(agent), agent.read(`${agent.name}.notes`)];
    const result = await agent.sync({ ...request, isDropped: ({ branch }) => isDropped(branch) });
    assert.match(result.outcome, /^(?:synced|up to date)$/, JSON.stringify(result));

    const has = wordsIn(agent);
    const kept = this.edits.filter(({ word, author }) => had.includes(word) && !isDropped(author.name));
    for (const { word } of kept) assert.ok(has.includes(word), `${agent.name} has lost ${word}`);
    assert.equal(new Set(has).size, has.length, `${agent.name} has a change twice`);
    assert.equal(agent.read(`${agent.name}.notes`), notes);
  }

  private append(author: Branch, file: string, line: number): void {
    const word = `w${this.edits.length}`;
    this.edits.push({ word, author, file, line });
    this.story.push(`${author.name} writes ${word} in ${file} ${line}`);
    author.write({
      [file]: author.read(file)?.replace(new RegExp(`^${file} ${line}:.*`, "m"), `$& ${word}`) ?? "",
    });
  }

  private pickLine(): { file: string; line: number } {
    return { file: this.pick(FILES), line: Math.floor(this.random() * LINES_TO_A_FILE) };
  }

  private pick<T>(items: T[]): T {
    return items[Math.floor(this.random() * items.length)] as T;
  }

  private chance(share: number): boolean {
    return this.random() < share;
  }

  /** Mulberry32. */
  private random(): number {
    this.state = (this.state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 15), 1 | this.state);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }
}

function wordsIn(branch: Branch): string[] {
  return FILES.flatMap((file) => branch.read(file)?.match(/\bw\d+\b/g) ?? []);
}
