import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { DatabaseUptime } from "../../../src/team/server/database-uptime.ts";
import { newTeam } from "../../support/served-team.ts";
import { openSocket } from "../../support/team-link.ts";

const LEASE_MS = 3000;
const args = ["--lease", String(LEASE_MS / 1000)];

function keepRenewing(link) {
  const timer = setInterval(() => link.request("renew").catch(() => {}), LEASE_MS / 10);
  onTestFinished(() => clearInterval(timer));
}

test("a site that stops renewing loses its intents, both sides are told, and a dead connection is dropped", async () => {
  const team = await newTeam({ args });
  const deaf = openSocket(team.urls[0], team.token, { autoPong: false });
  const dropped = new Promise((resolve) => deaf.on("close", resolve));
  const [silent, waiter] = [await team.link(0), await team.link(1)];
  const gone = await team.link(0, { entry: { repository: "example.com/deserted" } });
  keepRenewing(waiter);
  await Promise.all([silent.want("A", "x"), gone.want("C", "x")]);
  await waiter.want("B", "x");
  gone.close();

  await expect.poll(team.states).toEqual({ A: "closed", B: "active", C: "closed" });
  await expect
    .poll(() => silent.known.get("A"))
    .toMatchObject({ state: "closed", alerts: [{ kind: "lapse" }] });
  await expect.poll(() => waiter.known.get("B").handoffs).toMatchObject([{ intent: "A", ending: "lapsed" }]);
  expect((await silent.want("A", "x")).verdict).toBe("hold");
  expect(await dropped).toBe(1006);
});

test.each([
  ["PostgreSQL", (team) => team.postgres.stop(), (team) => team.postgres.start()],
  ["every replica", (team) => team.replicas[0].kill(), (team) => team.replicas[0].start()],
  [
    "a frozen replica",
    (team) => team.replicas[0].kill("SIGSTOP"),
    (team) => team.replicas[0].kill("SIGCONT"),
  ],
])("after an outage of %s, everyone has a whole lease in which to come back", async (name, fail, mend) => {
  const team = await newTeam({ args, replicas: 1, ownPostgres: name === "PostgreSQL" });
  const link = await team.link();
  keepRenewing(link);
  await sleep(LEASE_MS);
  await link.want("A", "x");
  link.close();
  await fail(team);
  await sleep(LEASE_MS);
  const mended = Date.now();
  await mend(team);

  await expect.poll(team.states).toEqual({ A: "closed" });
  const [{ at }] = await team.query("SELECT at FROM tether.log WHERE event = 'lapse'");
  expect(Number(at)).toBeGreaterThanOrEqual(mended + LEASE_MS);
});

test("a failure, a restart, a gap or a jump of the clock starts the grace afresh", () => {
  const upsets = {
    none: [() => {}, { now: 11, serverRun: "a" }],
    failure: [(steadiness) => steadiness.noteFailure(), { now: 11, serverRun: "a" }],
    restart: [() => {}, { now: 11, serverRun: "b" }],
    gap: [() => {}, { now: 16, serverRun: "a" }],
  };
  for (const [name, [upset, pulse]] of Object.entries(upsets)) {
    const steadiness = new DatabaseUptime(10);
    for (let now = 0; now <= 10; now++) {
      steadiness.note({ now, serverRun: "a" });
      expect(steadiness.spansLeaseAt(now)).toBe(now === 10);
    }
    expect(steadiness.spansLeaseAt(1000)).toBe(false);
    upset(steadiness);
    steadiness.note(pulse);
    expect(steadiness.spansLeaseAt(pulse.now), name).toBe(name === "none");
  }
});
