import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { EventStore } from "../../../src/memory/sqlite/event-store.ts";
import {
  BACKOFF_MS,
  JobLeases,
  LEASE_MS,
  LeaseLost,
  MOST_ATTEMPTS,
} from "../../../src/memory/sqlite/job-leases.ts";
import { JobStore } from "../../../src/store/job-store.ts";
import { ownIdentity } from "../../../src/system/processes.ts";
import { MINE, openNotes, THEIRS } from "../../support/notes.ts";

const COMPLETED = { state: "COMPLETED", text: "Done" };
const DONE = { kind: "done" };
const RETRY = { kind: "retry", reason: "the provider is busy" };
const worker = (pid) => ({ pid, started: "1" });

function openJobs({ database, sessions } = openNotes()) {
  const world = { time: Date.now() + 3_600_000, dead: new Set() };
  const now = () => world.time;
  const jobs = new JobStore(database, now);
  const leases = new JobLeases(database, { now, isAlive: ({ pid }) => !world.dead.has(pid) });
  let count = 0;
  const capture = (sessionId = MINE, type = "reply") =>
    new EventStore(database).add({ sessionId, at: ++count, body: { type, text: "Some words" } });
  const runSession = (mode = "api", id = MINE) => {
    jobs.expect(id, mode);
    capture(id);
    sessions.end(id, COMPLETED);
  };
  return { database, sessions, world, jobs, leases, capture, runSession, job: () => jobs.list()[0] };
}

describe("a session's job", () => {
  test("is queued when it ends, and not while it runs or waits for an answer", () => {
    const { sessions, jobs, capture, leases } = openJobs();
    jobs.expect(MINE, "api");
    capture();
    sessions.end(MINE, { state: "WAITING_INPUT", text: "Which?" });
    expect([jobs.list(), leases.nextDue()]).toEqual([[], undefined]);
    sessions.end(MINE, { state: "FAILED", cause: "stopped", text: "stopped" });
    expect(jobs.list()).toMatchObject([{ sessionId: MINE, state: "queued", mode: "api" }]);
  });

  test("is queued once after a crash, however often that is noticed", () => {
    const { sessions, jobs, capture, leases } = openJobs();
    jobs.expect(MINE, "codex");
    capture();
    sessions.handTo(MINE, { ...ownIdentity(), started: "long ago" }, "RUNNING");
    sessions.noticeDeaths();
    leases.release(leases.claim(worker(1)), DONE);
    sessions.noticeDeaths();
    sessions.end(MINE, COMPLETED);
    expect(jobs.list()).toMatchObject([{ state: "done", mode: "codex" }]);
  });

  test("is queued after a crash that left only the prompt", () => {
    const { sessions, jobs, capture } = openJobs();
    jobs.expect(MINE, "api");
    capture(MINE, "prompt");
    sessions.handTo(MINE, { ...ownIdentity(), started: "long ago" }, "RUNNING");
    sessions.noticeDeaths();
    expect(jobs.list()).toMatchObject([{ sessionId: MINE, state: "queued" }]);
  });

  test("and its end are kept together or not at all", () => {
    const { database, sessions, runSession } = openJobs();
    database.exec("CREATE TRIGGER no BEFORE UPDATE ON jobs BEGIN SELECT raise(ABORT, 'full'); END");
    expect(runSession).toThrow("full");
    expect(sessions.get(MINE).state).toBe("RUNNING");
  });

  test("does not exist if the agent did nothing, nor for a pipeline", () => {
    const { database, sessions, jobs, capture, runSession } = openJobs();
    jobs.expect(MINE, "api");
    capture(MINE, "prompt");
    sessions.end(MINE, COMPLETED);
    database.prepare("UPDATE sessions SET kind = 'pipeline' WHERE id = ?").run(THEIRS);
    runSession("api", THEIRS);
    expect(jobs.list()).toEqual([]);
  });

  test("is skipped with synthesis off, and runs only when it is retried", () => {
    const { jobs, leases, runSession, job } = openJobs();
    runSession("off");
    expect([job().state, leases.claim(worker(1))]).toEqual(["skipped", undefined]);
    expect(jobs.retry(job().id, "claude")).toBe(true);
    expect(leases.claim(worker(1))).toMatchObject({ sessionId: MINE, mode: "claude" });
  });

  test("is called off if the session is resumed with synthesis off", () => {
    const { jobs, leases, runSession, job } = openJobs();
    runSession();
    const lease = leases.claim(worker(1));
    jobs.expect(MINE, "off");
    expect(() => leases.commit(lease)).toThrow(LeaseLost);
    expect(job().state).toBe("skipped");
  });

  test("runs again if the session is resumed and ends while it runs", () => {
    const { jobs, leases, runSession } = openJobs();
    runSession();
    const lease = leases.claim(worker(1));
    runSession();
    expect(leases.claim(worker(2))).toBeUndefined();
    expect(leases.release(lease, DONE)).toBe("queued");
    expect(leases.release(leases.claim(worker(2)), DONE)).toBe("done");
    expect(jobs.list()).toHaveLength(1);
  });
});

describe("a lease", () => {
  test("is taken at once from a dead worker, and from a hung one when its heartbeat has stopped", () => {
    const { world, leases, runSession } = openJobs();
    runSession();
    leases.claim(worker(1));
    world.dead.add(1);
    const hung = leases.claim(worker(2));
    world.time += LEASE_MS - 1;
    leases.commit(hung);
    world.time += LEASE_MS - 1;
    expect([leases.claim(worker(3)), leases.isNeglected()]).toEqual([undefined, false]);
    world.time += 1;
    expect(leases.isNeglected()).toBe(true);
    expect(leases.claim(worker(3))).toBeDefined();
    expect(() => leases.commit(hung, expect.unreachable)).toThrow(LeaseLost);
    expect(() => leases.release(hung, DONE)).toThrow(LeaseLost);
  });

  test("that keeps killing its worker ends in failure", () => {
    const { world, leases, runSession, job } = openJobs();
    runSession();
    for (let pid = 1; leases.claim(worker(pid)); pid++) world.dead.add(pid);
    expect(world.dead.size).toBe(MOST_ATTEMPTS);
    expect(job()).toMatchObject({ state: "failed", reason: "its worker died or hung" });
  });

  test("is given out again after each backoff, and then the job fails with its reason redacted", () => {
    const { world, leases, runSession, job } = openJobs();
    runSession();
    for (const backoff of BACKOFF_MS) {
      leases.release(leases.claim(worker(1)), RETRY);
      world.time += backoff - 1;
      expect(leases.claim(worker(1))).toBeUndefined();
      world.time += 1;
    }
    leases.release(leases.claim(worker(1)), {
      kind: "retry",
      reason: "https://me:hunter2hunter2@host is down",
    });
    expect(job()).toMatchObject({
      state: "failed",
      reason: expect.stringMatching(/^https:..me:(?!hunter).*is down$/),
    });
  });

  test("that is postponed costs no attempt", () => {
    const { world, leases, runSession, job } = openJobs();
    runSession();
    leases.release(leases.claim(worker(1)), { kind: "postponed", reason: "spent", until: world.time + 5 });
    expect(job()).toMatchObject({ state: "queued", attempts: 0, dueAt: world.time + 5 });
  });
});

test("in any order of sessions, workers, deaths and delays, one worker writes, and no session's end is lost", () => {
  const opened = openNotes();
  opened.database.pragma("synchronous = OFF");
  const session = fc.constantFrom(MINE, THEIRS);
  const step = fc.oneof(
    fc.record({ act: fc.constantFrom("session", "retry"), id: session }),
    { weight: 2, arbitrary: fc.record({ act: fc.constant("claim") }) },
    {
      weight: 3,
      arbitrary: fc.record({
        act: fc.constantFrom("commit", "done", "fail", "postpone", "kill"),
        pick: fc.nat(3),
      }),
    },
    fc.record({ act: fc.constant("wait"), ms: fc.constantFrom(1, LEASE_MS / 2, LEASE_MS, 10 * LEASE_MS) }),
  );
  fc.assert(
    fc.property(fc.array(step, { maxLength: 60, size: "max" }), (steps) => {
      opened.database.exec("DELETE FROM jobs; DELETE FROM events");
      const { world, jobs, leases, runSession } = openJobs(opened);
      const fresh = () => ({ ends: 0, covered: 0, tries: 0, holder: undefined });
      const model = { [MINE]: fresh(), [THEIRS]: fresh() };
      const claims = [];
      const claim = () => {
        const pid = claims.length + 1;
        const lease = leases.claim(worker(pid));
        if (!lease) return undefined;
        const of = model[lease.sessionId];
        expect(of.holder && !world.dead.has(of.holder.pid) && of.holder.until > world.time).toBeFalsy();
        expect(++of.tries).toBeLessThanOrEqual(MOST_ATTEMPTS);
        of.holder = { lease, pid, of, saw: of.ends, until: world.time + LEASE_MS };
        claims.unshift(of.holder);
        return of.holder;
      };
      const act = (held, kind) => {
        const { lease, of } = held;
        const postponed = { kind: "postponed", reason: "spent", until: world.time + LEASE_MS };
        try {
          if (kind === "commit") leases.commit(lease);
          else leases.release(lease, { done: DONE, fail: RETRY, postpone: postponed }[kind]);
        } catch (error) {
          expect(error).toBeInstanceOf(LeaseLost);
          return expect(of.holder !== held || held.until <= world.time).toBe(true);
        }
        expect(of.holder).toBe(held);
        held.until = world.time + LEASE_MS;
        if (kind !== "commit") of.holder = undefined;
        if (kind === "done") of.covered = held.saw;
        if (kind === "postpone") of.tries = Math.max(0, of.tries - 1);
      };

      for (const { act: kind, id, pick, ms } of steps) {
        const held = claims[pick];
        if (kind === "wait") world.time += ms;
        else if (kind === "claim") claim();
        else if (kind === "session") {
          runSession("api", id);
          Object.assign(model[id], { ends: model[id].ends + 1, tries: 0 });
        } else if (kind === "retry") {
          if (model[id].ends > 0 && jobs.retry(jobs.get(id).id, "api")) model[id].tries = 0;
        } else if (held && kind === "kill") world.dead.add(held.pid);
        else if (held && !world.dead.has(held.pid)) act(held, kind);
      }

      world.time += 10 * LEASE_MS;
      for (let held = claim(); held; held = claim()) act(held, "done");
      for (const [id, { ends, covered, tries }] of Object.entries(model)) {
        const states = jobs.list().flatMap(({ sessionId, state }) => (sessionId === id ? [state] : []));
        expect(states).toEqual(ends === 0 ? [] : [covered === ends ? "done" : "failed"]);
        if (covered < ends) expect(tries).toBe(MOST_ATTEMPTS);
      }
    }),
    { seed: 7, numRuns: 200 },
  );
});
