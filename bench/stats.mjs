// Times `tether stats` against `tether status` on a record of 100,000 turns. Exits 1 if it takes twice as long.
// Usage: npm run bench:stats -- [ROUNDS]
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { blank } from "../src/intents/intent-states.ts";
import { openDatabase } from "../src/store/database.ts";
import { Sandbox } from "../test/support/sandbox.mjs";

const TURNS = 100_000;
const WORST_RATIO = 2;
const ROUNDS = Number(process.argv[2] ?? 40);
const COMMANDS = [["status"], ["stats"], ["stats", "--model", "ollama/small"], ["stats", "--limit", "100"]];
const MODELS = ["ollama/small", "openai/medium", "anthropic/large", "claude-wrapped"];
const ERRORS = ["tool_error", "tool_error", "tool_error", "syntax_error", "loop_stall", "nudge", "gate_fail"];
const TEXT = "src/auth/middleware.ts:42: expected a token, and got none\n".repeat(300);

/** Seeded, so that every run measures the same record. */
let seed = 1;
const random = () => {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed / 2_147_483_647;
};
const below = (count) => Math.floor(random() * count);
const pick = (items) => items[below(items.length)];

for (const sessions of [2000, 20_000]) {
  const sandbox = new Sandbox();
  try {
    await sandbox.json(["list"]);
    const path = sandbox.path(".git/tether/tether.db");
    fill(path, sessions);
    await sandbox.json(["status"]);
    const { models, coordination } = await sandbox.json(["stats"]);
    const steps = models.reduce((sum, model) => sum + model.steps, 0);
    if (steps !== TURNS) throw new Error(`stats counted ${steps} turns`);
    const megabytes = Math.round(statSync(path).size / 1e6);
    console.log(`${steps} turns, ${sessions} sessions, ${coordination.holds} holds, ${megabytes} MB`);
    compare(sandbox);
  } finally {
    await sandbox.close();
  }
}

function compare(sandbox) {
  const samples = COMMANDS.map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const turn of COMMANDS.keys()) {
      const index = (round + turn) % COMMANDS.length;
      samples[index].push(time(sandbox, COMMANDS[index]));
    }
  }
  const medians = samples.map((times) => [0, 1].map((part) => median(times.map((each) => each[part]))));
  for (const [index, [wall, cpu]] of medians.entries()) {
    const [wallRatio, cpuRatio] = [wall / medians[0][0], cpu / medians[0][1]];
    const figures = `${wall} ms (${wallRatio.toFixed(2)}x), CPU ${cpu} ms (${cpuRatio.toFixed(2)}x)`;
    console.log(`  ${COMMANDS[index].join(" ").padEnd(28)}${figures}`);
    if (wallRatio >= WORST_RATIO) process.exitCode = 1;
  }
}

/** Elapsed and CPU milliseconds. The master's share of `status` is in the first alone. */
function time({ repo, env }, args) {
  const script = 'TIMEFORMAT="%3R %3U %3S"; time tether "$@"';
  const { status, stderr } = spawnSync("bash", ["-c", script, "bash", ...args], { cwd: repo, env });
  if (status !== 0) throw new Error(String(stderr));
  const [wall, user, system] = String(stderr).split(" ").map(Number);
  return [wall, user + system].map((seconds) => Math.round(seconds * 1000));
}

function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

function fill(path, sessions) {
  const database = openDatabase(path);
  const statements = new Map();
  const insert = (table, row) => {
    const columns = Object.keys(row);
    const sql = `INSERT INTO ${table} (${columns}) VALUES (${columns.map((column) => `:${column}`)})`;
    if (!statements.has(sql)) statements.set(sql, database.prepare(sql));
    statements.get(sql).run(row);
  };
  database.transaction(() => {
    for (let index = 0; index < sessions; index++) {
      const id = createHash("sha256").update(String(index)).digest("hex").slice(0, 36);
      addSession(insert, id);
      for (let step = 1; step <= TURNS / sessions; step++) addTurn(insert, id, step);
      addIntent(insert, id);
    }
  })();
  database.close();
}

function addSession(insert, id) {
  const about = { id, kind: "run", agent: "tether", model: pick(MODELS), skill: pick([null, "reviewer"]) };
  const texts = {
    goal: TEXT.slice(0, 200),
    result: TEXT.slice(0, 600),
    spec: JSON.stringify(TEXT.slice(0, 800)),
  };
  const place = { worktree: "/srv/shop", cwd: "/srv/shop", owner_pid: 1, owner_started: "" };
  const state = random() < 0.8 ? "COMPLETED" : "FAILED";
  insert("sessions", { ...about, ...texts, ...place, state, created_at: 0, updated_at: 0 });
}

/** One step in seven goes wrong. Outputs are mostly short, and 2 KB on average. */
function addTurn(insert, session_id, step) {
  const event_type = random() < 1 / 7 ? pick(ERRORS) : "ok";
  const file = `src/module-${below(5000)}.ts`;
  const command = pick([
    `bash npm test -- ${file}`,
    `bash cd app && grep -n token ${file} | head`,
    `bash node ${file}`,
    `edit replace ${file}`,
    `edit view ${file}`,
  ]);
  const tool_cmd = event_type === "nudge" ? null : event_type === "gate_fail" ? "done" : command;
  const output = TEXT.slice(0, 8000 * random() ** 3);
  const tokens = { input_tokens: below(100_000), output_tokens: below(2000) };
  insert("turns", { session_id, step, event_type, tool_cmd, ...tokens, output, text: TEXT.slice(0, 200) });
  if (event_type !== "gate_fail") return;
  insert("evidence", {
    session_id,
    step,
    command: "npm test",
    outcome: "failed",
    at: 0,
    duration_ms: 0,
    output,
  });
}

/** One intent in ten is held. */
function addIntent(insert, id) {
  const claimant = { id, session: id, agent: "tether", worktree: "/srv/shop", branch: "main" };
  const plan = { summary: TEXT.slice(0, 200), steps: [] };
  const record = JSON.stringify(blank({ ...claimant, owner: { pid: 1, started: "" } }, plan, 0));
  insert("intents", { id, state: "abandoned", summary: plan.summary, created_at: 0, record });
  const held = random() < 0.1 && { hold: "held" };
  const entries = Object.entries({ submit: "pending", ...held, continue: "active", close: "closed" });
  for (const [at, [event, state]] of entries.entries()) {
    const detail = event === "submit" ? JSON.stringify({ claimant, plan }) : "{}";
    insert("log", { at, intent: id, event, actor: "master", state, message: plan.summary, detail });
  }
}
