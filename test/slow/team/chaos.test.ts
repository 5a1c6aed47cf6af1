import { expect, test, vi } from "vitest";
import { auditFleet, strike } from "../../support/fleet/chaos.ts";
import { startFleet } from "../../support/fleet/fleet.ts";
import { newTeam } from "../../support/served-team.ts";
import { submissionOf } from "../../support/team.ts";

test("with 500 agents, a killed replica and a crashed PostgreSQL let no collision through and lose nothing", async () => {
  // On a starved machine, 500 agents may take more than the usual lease to come back.
  const team = await newTeam({ ownPostgres: true, args: ["--lease", "600"] });
  const fleet = await startFleet(team.sandbox, { ...team, agents: 500 });
  await strike(team, fleet, 600);
  const { faults, lapses, intents, held, reconnections } = await auditFleet(team, team.token, fleet);
  expect(faults, `after ${lapses} lapses`).toEqual({
    toldTogether: [],
    loggedTogether: [],
    lost: [],
    stuck: [],
    logProblems: [],
  });
  expect(intents).toBeGreaterThanOrEqual(500);
  expect(held).toBeGreaterThan(10);
  expect(reconnections).toBeGreaterThanOrEqual(500);
}, 600_000);

test("the audit finds each kind of fault, when there is one", async () => {
  const team = await newTeam({ ownPostgres: true, replicas: 1 });
  const fleet = await startFleet(team.sandbox, { ...team, agents: 6, contested: 1 });
  const [first] = fleet.agents;
  const admin = await team.link(0, { entry: { repository: first.entry.repository } });
  // An intent that never ends has the one hot symbol, and two waiters are let past it together.
  const facts = {
    claims: [{ action: "change", path: "src/core/hot0.ts", symbol: "hot0" }],
    gists: [],
    alreadyHas: [],
  };
  await admin.play("submit", { ...submissionOf("squatter", ""), facts });
  const held = async () => Object.entries(await team.states()).filter(([, state]) => state === "held");
  await expect
    .poll(async () => [(await team.states()).squatter, (await held()).length])
    .toEqual(["active", 6]);
  await expect.poll(() => fleet.agents.every(({ told }) => told.length > 0 && !told.at(-1).from)).toBe(true);
  const pair = fleet.agents.slice(0, 2);
  const bothAtWork = vi.waitUntil(() => pair.every(({ told }) => told.at(-1).from), 30_000);
  for (const agent of pair) agent.pause = () => bothAtWork;
  for (const { told } of pair) await admin.play("allow", { intent: told.at(-1).id });
  await bothAtWork;
  await expect.poll(async () => (await held()).length).toBe(6);
  await team.query(`SET session_replication_role = replica;
    DELETE FROM tether.log WHERE intent = '${first.told[0].id}' AND event = 'submit'`);

  const { faults } = await auditFleet(team, team.token, fleet, 500);
  expect(Object.keys(faults).filter((kind) => faults[kind].length === 0)).toEqual([]);
});
