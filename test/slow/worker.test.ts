import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { MOST_ATTEMPTS } from "../../src/memory/sqlite/job-leases.ts";
import { isGone } from "../support/acting.ts";
import { act } from "../support/harness.ts";
import { factOf, findSomething, newJobSite } from "../support/jobs.ts";
import { PROJECT } from "../support/sandbox.mjs";
import { gate, httpError } from "../support/scripted-model.mjs";

const ONCE = { observations: 1, memories: 1 };
const DETACHED = /worker --detached/;
const held = (point) => async (request) => point.before(findSomething(request))();
const statesOf = (site) => site.jobs().map(({ state }) => state);

describe("nothing is lost or stored twice", () => {
  test("by a worker that is killed in any of its transactions, before or after either call", async () => {
    const site = await newJobSite();
    const NODE_OPTIONS = `--require ${JSON.stringify(join(PROJECT, "test/support/die-at-commit.cjs"))}`;
    const callsAtDeath = new Set();
    for (let commit = 2; ; commit++) {
      site.database.exec("DELETE FROM synthesis_calls");
      const before = site.model.requests.length;
      site.endSession();
      const { signal } = await site.sandbox.tether(["worker"], {
        env: { NODE_OPTIONS, DIE_AT_COMMIT: commit },
      });
      if (!signal) break;
      callsAtDeath.add(site.model.requests.length - before);
      await site.sandbox.tether(["worker"]);
      expect([statesOf(site)[0], site.remembered()]).toEqual([
        "done",
        { observations: commit - 1, memories: commit - 1 },
      ]);
      expect(site.model.requests.length - before).toBeLessThanOrEqual(3);
    }
    expect([...callsAtDeath]).toEqual([0, 1, 2]);
  });

  test.each([0, 1])("by one that is killed during a call, after %i others", async (earlier) => {
    const point = gate();
    const site = await newJobSite([...Array(earlier).fill(findSomething), held(point)]);
    site.endSession();
    const worker = site.sandbox.start(["tether", "worker"]);
    await point.reached;
    worker.kill("SIGKILL");
    await worker.ended;
    expect((await site.sandbox.tether(["worker"])).stdout).toMatch(
      /^job \w+: reading session \w+ with api\njob \w+: done\n$/,
    );
    expect([site.remembered(), site.model.requests.length]).toEqual([ONCE, 3]);
  });

  test("by two workers at once", async () => {
    const points = [gate(), gate()];
    const site = await newJobSite(points.map(held));
    for (let count = 0; count < 6; count++) site.endSession();
    const workers = points.map(() => site.sandbox.json(["worker"]));
    await Promise.all(points.map(({ reached }) => reached));
    for (const point of points) point.open();
    const [first, second] = await Promise.all(workers);
    expect(first.attempts + second.attempts).toBe(6);
    expect([site.remembered(), site.model.requests.length]).toEqual([{ observations: 6, memories: 6 }, 12]);
  });

  test("by a suspended worker that wakes after the master has had its job taken over", async () => {
    const point = gate();
    const site = await newJobSite([held(point)]);
    site.endSession();
    await site.sandbox.tether(["master", "start"]);
    await point.reached;
    const [sleeper] = site.processes(DETACHED);
    site.sandbox.onClose(() => isGone(sleeper) || process.kill(sleeper, "SIGKILL"));
    // Inside a transaction of the test's, so that it is not in one of its own.
    site.database.transaction(() => process.kill(sleeper, "SIGSTOP")).immediate();
    point.open();
    site.letTimePass();
    await expect.poll(() => statesOf(site)).toEqual(["done"]);
    process.kill(sleeper, "SIGCONT");
    await expect.poll(() => site.processes(DETACHED)).toEqual([]);
    expect(site.sandbox.read(".git/tether/logs/worker.log")).toContain("taken over");
    expect([site.remembered(), site.model.requests.length]).toEqual([ONCE, 3]);
  });
});

describe("a session", () => {
  test("that is killed gets its one job, with no command from the user", async () => {
    const point = gate();
    const site = await newJobSite([[act("bash false")], point.before()]);
    const run = site.sandbox.start(["tether", "run", "Mend sign-in"]);
    await point.reached;
    run.kill("SIGKILL");
    await expect.poll(() => statesOf(site)).toEqual(["done"]);
    await expect.poll(() => site.processes(DETACHED)).toEqual([]);
    expect(site.remembered()).toEqual(ONCE);
  });

  test("in capture-only mode starts no worker, then or when synthesis is turned on, until it is retried", async () => {
    const site = await newJobSite([[act("bash false")], [act("done")]]);
    const { sandbox } = site;
    const unset = { env: { TETHER_SYNTHESIS: "" } };
    await sandbox.tether(["run", "Mend sign-in"], unset);
    expect(await sandbox.json(["worker"])).toEqual({ attempts: 0 });
    expect(await sandbox.json(["jobs"])).toEqual([]);
    const [job] = await sandbox.json(["jobs", "--all"]);
    expect(job).toMatchObject({ state: "skipped", mode: "off", goal: "Mend sign-in" });
    expect((await sandbox.tether(["jobs", "retry", job.id], unset)).stderr).toContain("synthesis is off");
    expect([site.wasWorkerStarted(), site.model.requests.length]).toEqual([false, 2]);

    expect(await sandbox.json(["jobs", "retry", job.session.slice(0, 8)])).toMatchObject([{ mode: "api" }]);
    await expect.poll(() => statesOf(site)).toEqual(["done"]);
    expect(site.remembered()).toEqual(ONCE);
    expect((await sandbox.tether(["jobs", "retry", job.id])).stderr).toContain("is done");
  });

  test("gets no call once the user has turned synthesis off, but does if the mode is only unset", async () => {
    const site = await newJobSite();
    const unset = { env: { TETHER_SYNTHESIS: "" } };
    site.endSession();
    await site.sandbox.tether(["worker"], unset);
    site.endSession();
    site.sandbox.write(join(site.sandbox.home, ".config/tether/config.yaml"), "synthesis: off\n");
    await site.sandbox.tether(["worker"], unset);
    expect([statesOf(site), site.model.requests.length]).toEqual([["skipped", "done"], 2]);
  });
});

describe("a job", () => {
  test("that keeps failing stops, shows in jobs and doctor, and can be retried", async () => {
    const secret = `ghp_${"aB3dE5".repeat(6)}`;
    const site = await newJobSite(Array(MOST_ATTEMPTS).fill([httpError(500, `Broken \x1b[2J ${secret}`)]));
    const { sandbox } = site;
    site.endSession();
    const worker = sandbox.start(["tether", "worker"]);
    for (let attempts = 1; attempts < MOST_ATTEMPTS - 1; attempts++) {
      await expect.poll(site.jobs).toMatchObject([{ state: "queued", attempts }]);
      site.letTimePass();
    }
    // The last backoff is too long to wait for.
    expect((await worker.ended).stdout.match(/queued again/g)).toHaveLength(MOST_ATTEMPTS - 1);
    site.letTimePass();
    await sandbox.tether(["worker"]);
    expect(site.model.requests).toHaveLength(MOST_ATTEMPTS);

    const { stdout } = await sandbox.tether(["jobs"]);
    expect(stdout).toMatch(/failed +api +4 +Mend sign-in\n.*Broken.*\n.*jobs retry --failed/);
    for (const hidden of ["\x1b", secret]) expect(stdout + worker.stdout).not.toContain(hidden);
    for (const agent of ["claude", "codex", "opencode"]) rmSync(join(sandbox.bin, agent));
    const { checks } = await sandbox.json(["doctor"]);
    expect(checks).toContainEqual({
      name: "jobs",
      status: "warn",
      detail: expect.stringMatching(/^1 failed.*Broken/),
    });

    await sandbox.tether(["jobs", "retry", "--failed"]);
    await expect.poll(() => statesOf(site)).toEqual(["done"]);
    expect(site.remembered()).toEqual(ONCE);
  });

  test("whose agent is not installed fails at once", async () => {
    const site = await newJobSite();
    rmSync(join(site.sandbox.bin, "codex"));
    site.endSession("codex");
    await site.sandbox.tether(["worker"]);
    expect(site.jobs()).toMatchObject([
      { state: "failed", attempts: 1, reason: expect.stringContaining("codex") },
    ]);
  });

  test("that meets the daily cap is left for another day", async () => {
    const site = await newJobSite();
    site.sandbox.write(join(site.sandbox.home, ".config/tether/config.yaml"), "synthesis_daily_calls: 1\n");
    site.endSession();
    await site.sandbox.tether(["worker"]);
    expect(await site.sandbox.json(["jobs"])).toMatchObject([{ state: "queued", attempts: 0 }]);
    expect(site.model.requests).toHaveLength(1);
  });

  test("whose agent the user always wraps makes no session, event or job of its own", async () => {
    const site = await newJobSite();
    const { sandbox, database } = site;
    const real = join(PROJECT, "node_modules/.bin/claude");
    rmSync(join(sandbox.bin, "claude"));
    const wrapper = `#!/bin/sh\ncd ${sandbox.repo} && touch wrapped && exec tether wrap ${real} "$@"\n`;
    sandbox.write(join(sandbox.bin, "claude"), wrapper, 0o755);
    site.endSession("claude");
    await sandbox.tether(["worker"], { env: { TETHER_SYNTHESIS: "claude" } });
    expect([sandbox.read("wrapped"), site.remembered()]).toEqual(["", ONCE]);
    for (const table of ["sessions", "events", "jobs"])
      expect(database.prepare(`SELECT * FROM ${table}`).all()).toHaveLength(1);
  });

  test("whose real agent hangs leaves no process when its workers are killed, and then fails", async () => {
    const points = Array.from({ length: MOST_ATTEMPTS }, gate);
    const site = await newJobSite(points.map(({ before }) => before()));
    site.endSession("claude");
    for (const point of points) {
      const worker = site.sandbox.start(["tether", "worker"]);
      await point.reached;
      expect(site.processes(/claude/)).not.toEqual([]);
      worker.kill("SIGKILL");
      await expect.poll(() => site.processes(/./)).toEqual([]);
    }
    await site.sandbox.tether(["worker"]);
    expect(site.jobs()).toMatchObject([{ state: "failed", reason: "its worker died or hung" }]);
    expect(site.model.requests).toHaveLength(MOST_ATTEMPTS);
  });

  test.each([
    [[], "name a job or its work, or give --failed"],
    [["1a2b", "--failed"], "but not both"],
    [["%"], 'there is no job "%"'],
  ])("is not retried with %j", async (args, said) => {
    const { sandbox, endSession } = await newJobSite();
    endSession("off");
    const run = await sandbox.tether(["jobs", "retry", ...args]);
    expect(run).toMatchObject({ code: 1, stderr: expect.stringContaining(said) });
  });
});

describe("the detached worker", () => {
  async function startHanging() {
    const point = gate();
    const site = await newJobSite([held(point)]);
    const id = site.endSession("off");
    await site.sandbox.tether(["jobs", "retry", id]);
    await point.reached;
    return { ...site, point };
  }

  test("is alone, holds no terminal, and sees to jobs that come while it works", async () => {
    const site = await startHanging();
    const [worker] = site.processes(DETACHED);
    const [, , , session, terminal] = factOf(worker, "stat").split(") ")[1].split(" ");
    expect([session, terminal]).toEqual([String(worker), "0"]);
    await site.sandbox.tether(["jobs", "retry", site.endSession("off")]);
    await site.sandbox.tether(["worker", "--detached", site.sandbox.path(".git/tether")]);
    expect([site.processes(DETACHED), statesOf(site)]).toEqual([[worker], ["queued", "running"]]);
    site.point.open();
    await expect.poll(() => site.processes(DETACHED)).toEqual([]);
    expect(statesOf(site)).toEqual(["done", "done"]);
  });

  test("stops with the master, and gives its attempt back", async () => {
    const site = await startHanging();
    expect((await site.sandbox.tether(["master", "stop"])).stdout).toContain("The worker (pid");
    expect(site.processes(DETACHED)).toEqual([]);
    expect(site.jobs()).toMatchObject([{ state: "queued", attempts: 0 }]);
  });

  test("does not outlive its clone, or bring it back", async () => {
    const site = await startHanging();
    rmSync(site.sandbox.repo, { recursive: true });
    await expect.poll(() => site.processes(DETACHED)).toEqual([]);
    await site.sandbox.tether(["worker", "--detached", site.sandbox.path(".git/tether")], { cwd: "/" });
    expect(site.sandbox.read(site.sandbox.repo)).toBeUndefined();
  });
});
