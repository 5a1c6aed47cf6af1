// Plays the users of many agents, who land their tasks and take up what has not landed, and kills at random.
// checks.mjs judges the outcome.
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { randomFrom } from "../../test/support/edit-pairs.ts";
import { query } from "../../test/support/harness.ts";
import { Sandbox } from "../../test/support/sandbox.mjs";
import { Family, killMaster } from "../soak/family.mjs";
import { whileFalling } from "../soak/harness.mjs";
import { shuffled } from "../soak/tasks.mjs";
import { FILES, noteOf } from "./project.mjs";
import { drawTask, startAgent, startCommand } from "./tasks.mjs";

/** `testers` are whichever process has the queue's turn, during its gate or just after, when it moves the base. */
const VICTIMS = ["lands", "shims", "testers", "masters"];
/** Kills are paced by the work, so that a slow machine gets no more of them. */
const MOST_LAUNCHES_BETWEEN_KILLS = 6;
const LONGEST_AIM_MS = 800;
const POLL_MS = 50;

export class LandingSoak {
  tasks = [];
  /** Every run of tether's, with its `task` and its `kind`: "lands" or "shims". */
  launches = [];
  /** A line for each time that an agent at work found its worktree gone. */
  evictions = [];
  kills = Object.fromEntries(VICTIMS.map((victim) => [victim, 0]));
  /** With nothing ending for this long, whatever still waits is stuck. */
  patienceMs = 180_000;
  #isWorking = false;

  static async open(seed) {
    const sandbox = new Sandbox({ files: FILES });
    sandbox.setGitUser();
    await sandbox.tether(["trust"]);
    // Makes the link that the database is read through.
    await sandbox.tether(["list"]);
    return new LandingSoak(seed, sandbox);
  }

  constructor(seed, sandbox) {
    this.sandbox = sandbox;
    this.family = new Family(sandbox.root);
    this.random = randomFrom(seed);
  }

  async work(count, agents) {
    const waiting = Array.from({ length: count }, (_, index) => drawTask(`task${index + 1}x`, this.random));
    this.#isWorking = true;
    let left = count;
    const keepBusy = async () => {
      for (; this.#isWorking && waiting.length > 0; left--) await this.perform(waiting.shift());
    };
    for (let agent = 0; agent < agents; agent++) void keepBusy();
    const killing = this.#keepKilling();
    await whileFalling(this, () => left);
    this.#isWorking = false;
    await killing;
  }

  /** Resolves when the task has landed, or its user has given it up. */
  async perform(task) {
    this.tasks.push(task);
    const { tag, landsBy } = task;
    const start = task.agent === "run" ? startAgent : startCommand;
    const { code } = await this.#launchOn(task, start, landsBy === "--land" ? [landsBy] : []);
    if (code === 0 && landsBy !== "--land") await this.#land(task, landsBy === "name" ? tag : landsBy);
    for (let resumed = 0; resumed < task.resumes && !this.hasLanded(task); resumed++)
      await this.#launchOn(task, startAgent, ["--land"]);
    // Work that ended badly holds those who need its list, until its user lets it go.
    if (!this.hasLanded(task) && task.sort === "list") await this.#release(task);
    task.isOver = true;
  }

  /** Lands what is left, sees the lodgers out, and stops the master. */
  async settle() {
    await this.sandbox.tether(["land", "--all"]);
    for (const task of this.tasks.filter(({ lodger }) => lodger)) {
      this.#requireWorktree(task, "a lodger");
      task.lodger.stdin.end();
    }
    await whileFalling(this, () => this.liveIntents().length);
    await this.sandbox.tether(["master", "stop"]);
    await whileFalling(this, () => this.family.survivors().length);
  }

  hasLanded({ tag }) {
    return fs.existsSync(this.sandbox.path(noteOf(tag)));
  }

  worktreeOf({ tag }) {
    return `${this.sandbox.repo}-${tag}`;
  }

  query(sql, ...parameters) {
    return query(this.sandbox, sql, ...parameters);
  }

  liveIntents() {
    return this.query("SELECT id, state, summary FROM intents WHERE state IN ('active', 'held')");
  }

  tally() {
    const countBy = (sql) => Object.fromEntries(this.query(sql).map(Object.values));
    const count = (items, isCounted) => items.filter(isCounted).length;
    const said = this.launches.map(({ stderr }) => stderr).join("");
    return {
      tasks: {
        landed: count(this.tasks, (task) => this.hasLanded(task)),
        "left on a branch": count(this.tasks, (task) => task.isWritten && !this.hasLanded(task)),
        "never written": count(this.tasks, (task) => !task.isWritten && !this.hasLanded(task)),
      },
      entries: countBy("SELECT state, count(*) FROM queue_entries GROUP BY state"),
      work: {
        launches: this.launches.length,
        ...countBy("SELECT 'holds', count(*) FROM log WHERE event = 'hold'"),
        "send-backs": said.split("gone back to the agent").length - 1,
        "moves of main": this.sandbox.git("rev-list", "--walk-reflogs", "--count", "main") - 1,
        lodgers: count(this.tasks, ({ lodger }) => lodger),
      },
      kills: this.kills,
    };
  }

  async close({ keepsFiles = false } = {}) {
    this.#isWorking = false;
    this.family.killAll();
    if (!keepsFiles) return this.sandbox.close();
    const transcript = this.launches.map(
      ({ task, kind, code, signal, stdout, stderr }) =>
        `== ${task.tag}, one of the ${kind}, ended with ${signal ?? code}\n${stderr}${stdout}`,
    );
    this.sandbox.write(`${this.sandbox.root}/launches.log`, transcript.join("\n"));
  }

  async #launchOn(task, start, flags) {
    const atWork = (run) => {
      if (run.wasKilled || run.code !== undefined) return;
      this.#requireWorktree(task, "its agent");
      if (task.hasLodger)
        task.lodger ??= this.sandbox.start(["cat"], { cwd: this.worktreeOf(task), input: null });
    };
    return this.#follow(await start(this.sandbox, task, flags, atWork), task, "shims");
  }

  #land(task, what) {
    return this.#follow(this.sandbox.start(["tether", "land", what]), task, "lands");
  }

  #follow(run, task, kind) {
    for (const list of [this.launches, task.launches]) list.push(Object.assign(run, { task, kind }));
    this.family.adopt(run.pid);
    return run.ended;
  }

  async #release(task) {
    const sql =
      "SELECT id FROM intents WHERE record ->> 'branch' = ? AND state NOT IN ('merged', 'abandoned')";
    for (const { id } of this.query(sql, task.tag)) await this.sandbox.tether(["release", id]);
    task.wasReleased = true;
  }

  #requireWorktree(task, who) {
    if (!fs.existsSync(`${this.worktreeOf(task)}/.git`)) this.evictions.push(`${task.tag}, under ${who}`);
  }

  async #keepKilling() {
    const { random } = this;
    const ended = () => this.launches.filter(({ code }) => code !== undefined).length;
    while (this.#isWorking) {
      for (const victim of shuffled(VICTIMS, random)) {
        const due = ended() + random.between(0, MOST_LAUNCHES_BETWEEN_KILLS);
        await this.#until(() => ended() >= due);
        const kill = await this.#until(() => this.#aimAt(victim));
        await sleep(random.between(0, LONGEST_AIM_MS));
        if (this.#isWorking && kill()) this.kills[victim]++;
      }
    }
  }

  /** A function that kills one of these, and says whether it was still there. Undefined while there is none. */
  #aimAt(victim) {
    if (victim === "masters") return () => killMaster(this.sandbox);
    const testers = this.query(
      "SELECT record ->> '$.standing.runner.pid' AS pid FROM queue_entries WHERE state = 'testing'",
    );
    const isVictim = ({ kind, pid }) =>
      victim === "testers" ? testers.some((tester) => tester.pid === pid) : kind === victim;
    const run = this.random.pick(this.launches.filter((each) => each.code === undefined && isVictim(each)));
    return run && (() => (run.wasKilled = run.kill("SIGKILL")));
  }

  async #until(find) {
    for (; this.#isWorking; await sleep(POLL_MS)) {
      const found = find();
      if (found) return found;
    }
  }
}
