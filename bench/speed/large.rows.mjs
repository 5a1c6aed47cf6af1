// The master in a repository that grows to 130,000 files: after a restart, with no index, and beside one of 10,000.
import fs from "node:fs";
import { Sandbox } from "../../test/support/sandbox.mjs";
import { addModules, moduleOf } from "./generated-tree.mjs";
import { median, timed } from "./master-ground.mjs";
import { Agent, expectVerdict, joinMaster, peakMemoryOf } from "./master-line.mjs";
import { limitRow, mediansOf, ratioRow } from "./side-by-side.mjs";

export const name = "large";

const ROUNDS = { warm: 41, restarted: 3 };

/** `quick` takes a tenth of each size. */
export async function measure({ quick }) {
  const [usual, large] = [new Clone(quick), new Clone(quick)];
  try {
    await large.growTo(50_000);
    const rows = [await memoryRow(large, 400)];
    await usual.growTo(10_000);
    await large.growTo(100_000);
    rows.push(
      await warmRow("with lists", usual, large, 2, (clone) => clone.verdict("listed")),
      await warmRow("in prose", usual, large, 4, (clone) => clone.verdict("prose")),
      await warmRow("in prose, after an edit", usual, large, undefined, (clone) => clone.verdictAfterEdit()),
    );
    await large.growTo(130_000);
    return [
      ...rows,
      await memoryRow(large, 600),
      await firstVerdictRow("with lists, on a full index", large, 5, "listed", { hasIndex: true }),
      await firstVerdictRow("in prose, on a full index", large, undefined, "prose", { hasIndex: true }),
      await firstVerdictRow("with lists, and no index", large, 10, "listed", { hasIndex: false }),
    ];
  } finally {
    for (const { sandbox } of [usual, large]) await sandbox.close();
  }
}

async function memoryRow(clone, limit) {
  await clone.stop();
  await clone.start();
  for (const form of ["listed", "prose", "prose"]) await clone.verdict(form);
  return limitRow(`A restarted master's peak memory, ${clone.size}`, peakMemoryOf(clone.line), "MB", limit);
}

async function warmRow(what, usual, large, atMost, sample) {
  const { few, many } = await mediansOf({ few: () => sample(usual), many: () => sample(large) }, ROUNDS.warm);
  return ratioRow(`A warm plan's verdict ${what}, ${large.size}`, many, "ms", usual.size, few, { atMost });
}

/** The time counts from before the master is started. */
async function firstVerdictRow(what, clone, atMost, form, { hasIndex }) {
  const [verdicts, statuses] = [[], []];
  for (let round = 0; round < ROUNDS.restarted; round++) {
    await clone.stop();
    if (!hasIndex) fs.rmSync(clone.sandbox.path(".git/tether/index.db"));
    statuses.push(await timed(() => clone.sandbox.git("status", "--porcelain")));
    verdicts.push((await timed(() => clone.start())) + (await clone.verdict(form)));
  }
  const title = `A start and the first verdict ${what}, ${clone.size}`;
  return ratioRow(title, median(verdicts), "ms", "git status", median(statuses), { atMost });
}

class Clone {
  sandbox = new Sandbox({ git: false });
  #files = 0;
  #plans = 0;

  constructor(quick) {
    this.scale = quick ? 0.1 : 1;
  }

  get size() {
    return `${this.#files.toLocaleString("en-US")} files`;
  }

  /** Leaves a master running, with all the files in its index. */
  async growTo(files) {
    await addModules(this.sandbox, this.#files, files * this.scale);
    this.#files = files * this.scale;
    if (!this.line) await this.start();
    await this.verdict("prose");
  }

  /** Starts a master, and sets it indexing, as an agent's shim does. */
  async start() {
    this.line = await joinMaster(this.sandbox);
    await this.line.request("prepare", { worktree: this.sandbox.repo });
  }

  async stop() {
    this.line.close();
    const { code, stderr } = await this.sandbox.tether(["master", "stop"]);
    if (code !== 0) throw new Error(stderr);
    // joinMaster takes it for a running master's.
    fs.rmSync(this.sandbox.path(".git/tether/master.json"));
  }

  /** The time of the verdict on a plan that has not been seen before. */
  async verdict(form) {
    const agent = new Agent(
      this.line,
      { worktree: this.sandbox.repo, branch: "main" },
      moduleOf(this.#plans++)[form],
    );
    const time = await timed(async () => expectVerdict(await agent.verdict(), "continue"));
    await agent.release();
    return time;
  }

  verdictAfterEdit() {
    fs.appendFileSync(this.sandbox.path(moduleOf(this.#plans).path), "// Changed.\n");
    return this.verdict("prose");
  }
}
