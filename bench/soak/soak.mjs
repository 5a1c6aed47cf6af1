// Keeps twenty agents at work, each in a worktree of its own, beside commands that erase work, and kills at random.
// checks.mjs judges the outcome.
import { setTimeout as sleep } from "node:timers/promises";
import { randomFrom } from "../../test/support/edit-pairs.ts";
import { query } from "../../test/support/harness.ts";
import { Sandbox } from "../../test/support/sandbox.mjs";
import { startProvider } from "../../test/support/scripted-synthesis.ts";
import { Family, kill, killMaster } from "./family.mjs";
import { POLL_MS, whileFalling } from "./harness.mjs";
import {
  changesOf,
  drawTask,
  fileOf,
  lastSeenAtWork,
  PARTS,
  shuffled,
  sourceOf,
  startTask,
} from "./tasks.mjs";
import { Wrecks } from "./wrecks.mjs";

/** Claude Code is by far the heaviest, and this mix suits two cores. */
const AGENTS = { claude: 3, run: 6, command: 11 };
const VICTIMS = ["shims", "sessions", "masters", "workers"];
const MEAN_MS_BETWEEN_KILLS = 1000;
/** Long enough for a worker to be caught in a call. */
const SYNTHESIS_CALL_MS = 100;

export class Soak {
  tasks = [];
  kills = Object.fromEntries(VICTIMS.map((victim) => [victim, 0]));
  /** With nothing ending for this long, whatever still waits is stuck. */
  patienceMs = 60_000;
  #isWorking = false;

  static async open(seed) {
    const files = Object.fromEntries(PARTS.map((part) => [fileOf(part), sourceOf(part)]));
    const sandbox = new Sandbox({ files });
    const provider = await startProvider(sandbox, { before: () => sleep(SYNTHESIS_CALL_MS) });
    // Each task starts from the same files, which a sync would change.
    sandbox.write(
      `${sandbox.home}/.config/tether/config.yaml`,
      `${provider.config}synthesis_daily_calls: 100000\nunmerged: handoff\n`,
    );
    // Makes the link that the database is read through.
    await sandbox.tether(["list"]);
    return new Soak(seed, sandbox);
  }

  constructor(seed, sandbox) {
    this.sandbox = sandbox;
    this.family = new Family(sandbox.root);
    this.random = randomFrom(seed);
    // A stream for each agent, so that a seed gives it the same tasks however the others are timed.
    this.agents = Object.entries(AGENTS)
      .flatMap(([kind, count]) => Array(count).fill(kind))
      .map((kind, index) => ({
        kind,
        worktree: sandbox.addWorktree(`agent-${index}`),
        random: randomFrom(this.random.between(0, 2 ** 31)),
      }));
    this.wrecks = new Wrecks(sandbox, randomFrom(this.random.between(0, 2 ** 31)));
  }

  /** Goes on past its time until it has killed one of each kind, if it can. */
  async work(seconds) {
    const end = Date.now() + seconds * 1000;
    const isDue = () => Date.now() < end + (Object.values(this.kills).includes(0) ? this.patienceMs : 0);
    this.#isWorking = true;
    for (const agent of this.agents) void this.#keepBusy(agent);
    const wrecking = this.#keepWrecking();
    while (isDue()) {
      for (const victim of shuffled(VICTIMS, this.random)) {
        await sleep(this.random.between(0, 2 * MEAN_MS_BETWEEN_KILLS));
        await this.#hunt(victim);
        if (!isDue()) break;
      }
    }
    this.#isWorking = false;
    await wrecking;
  }

  /** Resolves when the task has ended. */
  async perform(task, worktree) {
    this.sandbox.git("-C", worktree, "checkout", "--", ".");
    await startTask(this.sandbox, Object.assign(task, { worktree }));
    this.tasks.push(task);
    this.family.adopt(task.run.pid);
    await task.run.ended;
    Object.assign(task, { changes: changesOf(task), lastAt: lastSeenAtWork(this.sandbox, task) });
  }

  /** Lets the agents and then the jobs finish by themselves, and stops the master. */
  async settle() {
    await whileFalling(this, () => this.running.length);
    // The last kill may have been the master's, which is what notices a dead worker.
    await this.sandbox.tether(["master", "start"]);
    await whileFalling(this, () => this.unfinished().length);
    await this.sandbox.tether(["master", "stop"]);
    await whileFalling(this, () => this.family.survivors().length);
  }

  get running() {
    return this.tasks.filter(({ changes }) => !changes);
  }

  query(sql, ...parameters) {
    return query(this.sandbox, sql, ...parameters);
  }

  unfinished() {
    return this.query(`
      SELECT 'intent' AS what, id, state FROM intents WHERE state IN ('active', 'held') UNION ALL
      SELECT 'session', id, state FROM sessions WHERE state NOT IN ('COMPLETED', 'FAILED') UNION ALL
      SELECT 'job', id, state FROM jobs WHERE state IN ('queued', 'running')`);
  }

  tally() {
    const count = (rows) => this.query(`SELECT count(*) AS count FROM ${rows}`)[0].count;
    const launched = Object.keys(AGENTS).map((kind) => [
      kind,
      this.tasks.filter((task) => task.kind === kind).length,
    ]);
    return {
      agents: AGENTS,
      tasks: Object.fromEntries(launched),
      work: {
        changes: this.tasks.flatMap(({ changes = [] }) => changes).length,
        wrecks: this.wrecks.all.length,
        holds: count("log WHERE event = 'hold'"),
        refusals: count("log WHERE event = 'refuse'"),
        jobs: count("jobs WHERE state = 'done'"),
        observations: count("memories WHERE layer = 'observation'"),
      },
      kills: this.kills,
    };
  }

  async close({ keepsFiles = false } = {}) {
    this.#isWorking = false;
    this.family.killAll();
    if (!keepsFiles) await this.sandbox.close();
  }

  async #keepBusy({ kind, worktree, random }) {
    const name = worktree.split("-").at(-1);
    for (let turn = 1; this.#isWorking; turn++)
      await this.perform(drawTask(kind, `task${name}n${turn}x`, random), worktree);
  }

  async #keepWrecking() {
    while (this.#isWorking) {
      const { run } = this.wrecks.start();
      this.family.adopt(run.pid);
      const { random } = this.wrecks;
      if (random.chance(0.2))
        setTimeout(() => run.kill("SIGKILL"), random.between(0, 2 * MEAN_MS_BETWEEN_KILLS));
      await run.ended;
    }
  }

  /** A worker or a master may not be there just now. */
  async #hunt(victim) {
    for (let waitedMs = 0; waitedMs < MEAN_MS_BETWEEN_KILLS; waitedMs += POLL_MS) {
      this.family.adoptDescendants();
      if (this.#kill(victim)) return void this.kills[victim]++;
      await sleep(POLL_MS);
    }
  }

  #kill(victim) {
    if (victim === "masters") return killMaster(this.sandbox);
    if (victim === "workers") {
      const [pid, started] = this.sandbox.read(".git/tether/worker.pid")?.split("\n") ?? [];
      return pid !== undefined && kill({ pid: Number(pid), started });
    }
    const alive = this.running.filter(
      ({ kind, run }) => (kind === "run") === (victim === "sessions") && run.code === undefined,
    );
    // Most are waiting, and the death of one that is at work is the harder case.
    const atWork = alive.filter((task) => changesOf(task).length > 0);
    const task = this.random.pick(this.random.chance(0.5) && atWork.length > 0 ? atWork : alive);
    if (task) task.wasKilled = task.run.kill("SIGKILL");
    return task?.wasKilled;
  }
}
