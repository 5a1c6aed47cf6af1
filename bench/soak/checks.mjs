// What must be true after a soak. What happened is taken from the files, the model's requests, the agents' output
// and /proc. What tether recorded is read with plain SQL.
import Sqlite from "better-sqlite3";
import { MOST_ATTEMPTS } from "../../src/memory/sqlite/job-leases.ts";

/** A file's time comes from a coarser clock than the log's, and can lag it by a tick. */
const TICK_MS = 10;

const JOB_WAS_QUEUED = "SELECT 1 FROM jobs WHERE session_id = ? AND state != 'expected'";

/** What any soak must leave in order. Processes are counted first, as a later check may start a master. */
export const COMMON_CHECKS = {
  "no process left behind": (soak) => soak.family.survivors().map(({ pid, command }) => `${pid} ${command}`),
  "PRAGMA integrity_check": damage,
  "tether log --verify": unsoundLog,
};

export const CHECKS = {
  ...COMMON_CHECKS,
  "no change without continue": changesWithoutContinue,
  "no two colliding tasks at work together": collisions,
  "no acknowledged record lost": lostRecords,
  "no waiter stuck": stuck,
  "every task that was left alone did its work": failures,
  "no erased work lost": (soak) => soak.wrecks.lost(),
};

const ended = (soak) => soak.tasks.filter(({ changes }) => changes);
const describe = ({ kind, tag }) => `${kind} ${tag}`;

function logOf(soak, { tag }) {
  const sql =
    "SELECT at, event, log.state FROM log JOIN intents ON id = intent WHERE instr(summary, ?) ORDER BY seq";
  return soak.query(sql, tag);
}

function changesWithoutContinue(soak) {
  return ended(soak).flatMap((task) =>
    task.changes.flatMap(({ part, at }) => {
      const log = logOf(soak, task);
      const before = log.filter((entry) => entry.at <= at + TICK_MS);
      const around = log.slice(
        Math.max(
          0,
          log.findLastIndex((entry) => entry.at <= at),
        ),
        before.length,
      );
      const wasAllowed =
        before.some(({ event }) => event === "continue") && around.some(({ state }) => state === "active");
      return wasAllowed
        ? []
        : `${describe(task)} changed ${part} after ${before.at(-1)?.event ?? "no verdict"}`;
    }),
  );
}

/** Needs nothing from tether: a task has a part from when it signs it until it is last seen at work. */
function collisions(soak) {
  const spells = ended(soak).flatMap((task) => task.changes.map((change) => ({ ...change, task })));
  spells.sort((a, b) => a.at - b.at);
  return spells.flatMap((later, index) =>
    spells
      .slice(0, index)
      .filter(({ part, task }) => part === later.part && task.lastAt > later.at + TICK_MS)
      .map(({ part, task }) => `${describe(later.task)} changed ${part} under ${describe(task)}`),
  );
}

function lostRecords(soak) {
  const lost = ended(soak).flatMap((task) =>
    Object.entries(acknowledgedTo(soak, task)).flatMap(([what, isLost]) =>
      isLost ? `${describe(task)}: ${what}` : [],
    ),
  );
  // The scripted provider makes one observation of each session that it reads, and these all changed something.
  const misread = soak.query(`
    SELECT goal, jobs.state, reason,
      (SELECT count(*) FROM memories WHERE session_id = sessions.id AND layer = 'observation') AS made
    FROM sessions LEFT JOIN jobs ON session_id = sessions.id
    WHERE sessions.state = 'COMPLETED' AND agent != 'sh' AND made != 1 AND coalesce(attempts, 0) < ${MOST_ATTEMPTS}
      OR made > 1`);
  return [...lost, ...misread.map((row) => `synthesis: ${JSON.stringify(row)}`)];
}

/** For each thing that the task's user or model was told, whether the database lacks it. */
function acknowledgedTo(soak, task) {
  const { kind, tag, run, model } = task;
  const [session] = soak.query("SELECT id, state FROM sessions WHERE instr(goal, ?)", tag);
  const rows = (table) => soak.query(`SELECT 1 FROM ${table} WHERE session_id = ?`, session?.id ?? "").length;
  const wasHeld = run.stderr.includes("held by") && task.mayWait;
  return {
    "its hold": wasHeld && !logOf(soak, task).some(({ event }) => event === "hold" || event === "refuse"),
    "its session": run.stderr.includes("tether: session ") && !session,
    "a step": kind === "run" && rows("turns") < model.requests.length - 1,
    "its prompt": kind === "claude" && run.code === 0 && rows("prompts") === 0,
    "its job": task.wasKilled && rows("prompts") > 0 && !soak.query(JOB_WAS_QUEUED, session.id).length,
    "its completion": run.code === 0 && session?.state !== "COMPLETED",
  };
}

function stuck(soak) {
  return [
    ...soak.running.map((task) => `${describe(task)} never ended: ${task.run.stderr.slice(-300)}`),
    ...soak.unfinished().map(({ what, id, state }) => `${what} ${id} is still ${state}`),
  ];
}

/** Or tether could pass the rest by refusing everything. */
function failures(soak) {
  return ended(soak).flatMap((task) => {
    const { run, planned, changes, isPlanless, mayWait, wasKilled } = task;
    const isDone = run.code === 0 && planned.every((part) => changes.some((change) => change.part === part));
    const wasTurnedAway = changes.length === 0 && run.code === (isPlanless ? 65 : !mayWait && 75);
    if (wasKilled || wasTurnedAway || isDone) return [];
    return `${describe(task)} exited with ${run.code} after ${changes.length} changes: ${run.stderr.slice(-400)}`;
  });
}

function damage({ sandbox }) {
  // Writable, because a read-only connection leaves CHECK constraints out.
  const database = new Sqlite(sandbox.path(".git/tether/tether.db"), { fileMustExist: true });
  try {
    const rows = ["integrity_check", "foreign_key_check"].flatMap((check) => database.pragma(check));
    return rows.filter((row) => row.integrity_check !== "ok").map((row) => JSON.stringify(row));
  } finally {
    database.close();
  }
}

async function unsoundLog({ sandbox }) {
  const { code, stdout, stderr } = await sandbox.tether(["log", "--verify"]);
  await sandbox.tether(["master", "stop"]);
  return code === 0 ? [] : [stdout + stderr];
}
