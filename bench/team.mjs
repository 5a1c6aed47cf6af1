// Simulated agents on two replicas of the team master, then the same through failures.
// Usage: npm run bench:team [-- SECONDS [SCENARIO]...]
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { auditFleet, strike } from "../test/support/fleet/chaos.ts";
import { startFleet } from "../test/support/fleet/fleet.ts";
import { Sandbox } from "../test/support/sandbox.mjs";
import { startTeam } from "../test/support/team-master.ts";
import { costOfRules } from "./team-rules.mjs";

/** With no pause an agent makes its next move at once, so latency is then mostly the queue. */
const SCENARIOS = {
  50: { agents: 50 },
  500: { agents: 500 },
  "50-paced": { agents: 50, pauseMs: 2000 },
  "500-paced": { agents: 500, pauseMs: 2000 },
  "500-in-10": { agents: 500, repositories: 10 },
  "10000-intents": { agents: 50, idlers: 199, idleIntents: 50 },
  "10000-idle": { agents: 50, idlers: 9950 },
  "10000-idle-in-20": { agents: 200, idlers: 9800, repositories: 20 },
};
const OTHERS = ["rules", "chaos"];
const USUAL = ["50", "500", "50-paced", "500-paced", "500-in-10", "10000-intents", ...OTHERS];
const WARM_UP_MS = 5000;
const TICK_MS = 10;

const [seconds = "15", ...asked] = process.argv.slice(2);
const names = asked.length > 0 ? asked : USUAL;
if (!(seconds > 0) || names.some((name) => !OTHERS.includes(name) && !Object.hasOwn(SCENARIOS, name))) {
  console.error(
    `Give the seconds for each scenario, then any of: ${[...Object.keys(SCENARIOS), ...OTHERS].join(" ")}`,
  );
  process.exit(1);
}

const rows = {};
for (const name of names.filter((each) => !OTHERS.includes(each))) {
  rows[name] = await withTeam((...parts) => measure(...parts, SCENARIOS[name]));
  console.error(`${name}: ${JSON.stringify(rows[name])}`);
}
if (Object.keys(rows).length > 0) {
  for (const row of rows[50] ? Object.values(rows) : [])
    row["against 50"] = round(row["admissions/s"] / rows[50]["admissions/s"]);
  console.table(rows);
  console.log(`An admission is a plan's verdict, and its p50 and p99 are in ms. Each task takes five moves or more.
A tenth of the tasks want a contested symbol. The reference is bare commits a second under one row lock,
and CPU is in ms a move, renewals included, for both replicas and for PostgreSQL.`);
}
if (names.includes("rules")) {
  const costs = {};
  for (const size of [50, 500, 2000, 10_000]) costs[`${size} intents`] = await costOfRules(size);
  console.table(costs);
  console.log(
    "CPU in ms for the rules alone, with no database or network. This much is spent under the lock.",
  );
}
if (names.includes("chaos")) {
  const { faults, ...counts } = await withTeam(async (sandbox, team, token) => {
    const fleet = await startFleet(sandbox, { urls: team.urls, token, agents: 500 });
    await strike(team, fleet, 200 * seconds);
    return auditFleet(team, token, fleet);
  });
  console.log("500 agents, with one replica killed and PostgreSQL crashed:", counts, faults);
  if (Object.values(faults).flat().length > 0) process.exitCode = 1;
}

async function withTeam(work) {
  const sandbox = new Sandbox();
  try {
    const team = await startTeam(sandbox, { ownPostgres: true });
    return await work(sandbox, team, await team.addToken("fleet", { scope: ["--all-repositories"] }));
  } finally {
    await sandbox.close();
  }
}

async function measure(sandbox, team, token, scenario) {
  const reference = await bareCommitsPerSecond(team.databaseUrl);
  const fleet = await startFleet(sandbox, { urls: team.urls, token, ...scenario });
  await Promise.all([sleep(WARM_UP_MS), fleet.untilMoreMoves(5 * scenario.agents)]);
  const [from, before] = [performance.now(), cpuOf(team)];
  await Promise.all([sleep(seconds * 1000), fleet.untilMoreMoves(5 * scenario.agents)]);
  const [to, after] = [performance.now(), cpuOf(team)];

  const isWithin = (time) => time >= from && time <= to;
  const answered = fleet.all.flatMap(({ moves }) => moves).filter((move) => isWithin(move.answered));
  const moves = answered.filter(({ move }) => move !== "renew").length;
  const verdicts = fleet.agents.flatMap(({ told }) => told).filter(({ at }) => isWithin(at));
  const waits = answered
    .filter(({ move }) => move === "submit")
    .map((move) => move.answered - move.sent)
    .sort((a, b) => a - b);
  const perSecond = (count) => round((1000 * count) / (to - from));
  return {
    "admissions/s": perSecond(waits.length),
    p50: round(waits[Math.floor(waits.length * 0.5)]),
    p99: round(waits[Math.floor(waits.length * 0.99)]),
    "held %": round((100 * verdicts.filter(({ verdict }) => verdict === "hold").length) / verdicts.length),
    "moves/s": perSecond(moves),
    "renewals/s": perSecond(answered.length - moves),
    reference: round(reference),
    "moves/reference": round(perSecond(moves) / reference),
    "replica CPU": round((after.replicas - before.replicas) / moves),
    "database CPU": round((after.database - before.database) / moves),
  };
}

/** What one commit a move could reach at best. */
async function bareCommitsPerSecond(url) {
  const client = new pg.Client(url);
  await client.connect();
  await client.query("CREATE TABLE reference AS SELECT 0 AS version");
  const start = performance.now();
  let commits = 0;
  for (; performance.now() - start < 2000; commits++) {
    await client.query("BEGIN");
    await client.query("SELECT version FROM reference FOR UPDATE");
    await client.query("UPDATE reference SET version = $1", [commits]);
    await client.query("COMMIT");
  }
  const rate = (1000 * commits) / (performance.now() - start);
  await client.end();
  return rate;
}

/** In ms, with children that live or have ended. */
function cpuOf({ replicas, postgres }) {
  const processes = fs.readdirSync("/proc").flatMap((pid) => {
    try {
      const fields = fs
        .readFileSync(`/proc/${Number(pid)}/stat`, "utf8")
        .split(") ")[1]
        .split(" ")
        .map(Number);
      return {
        pid: Number(pid),
        parent: fields[1],
        ticks: fields[11] + fields[12] + fields[13] + fields[14],
      };
    } catch {
      return [];
    }
  });
  const total = (pids) =>
    processes
      .filter(({ pid, parent }) => pids.includes(pid) || pids.includes(parent))
      .reduce((sum, { ticks }) => sum + ticks * TICK_MS, 0);
  return { replicas: total(replicas.map(({ run }) => run.pid)), database: total([postgres.pid]) };
}

function round(value) {
  return Number(value?.toPrecision(3));
}
