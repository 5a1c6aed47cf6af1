// Measures the guarantees that depend on timing. Usage: npm run bench:guarantees [-- RUNS]
import { cpus } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { Sandbox } from "../test/support/sandbox.mjs";
import { call, gate, statePlan } from "../test/support/scripted-model.mjs";

const RUNS = Number(process.argv[2] ?? 50);
const VERDICT_DELAY_MS = 2000;

const sandbox = new Sandbox({ files: { "a.js": "" } });
try {
  console.log(`${cpus().length} cores (${cpus()[0].model}), Node ${process.versions.node}`);
  const late = await repeat(writeWaitsForLateVerdict);
  console.log(`write landed after a verdict that was 2 s late: ${late.filter(Boolean).length} of ${RUNS}`);
  for (const signal of ["SIGKILL", "SIGTERM"]) {
    const times = (await repeat(() => timeToFreeWaiter(signal))).sort((a, b) => a - b).map(Math.round);
    console.log(
      `${signal} of a holder's shim to its waiter's start: median ${times[RUNS >> 1]} ms, slowest ${times.at(-1)} ms`,
    );
  }
  if (!late.every(Boolean)) process.exitCode = 1;
} finally {
  await sandbox.close();
}

async function repeat(trial) {
  const results = [];
  for (let run = 0; run < RUNS; run++) results.push(await trial(run));
  return results;
}

/** The master is frozen from just before the model's one message, which holds the plan and the write. */
async function writeWaitsForLateVerdict(run) {
  const file = sandbox.path(`out-${run}.txt`);
  const thinking = gate();
  const message = [
    statePlan({ summary: "Write a file", changes: [file] }),
    call("Write", { file_path: file, content: "x" }),
  ];
  const model = await sandbox.model([thinking.before(message)]);
  const { pid } = await sandbox.json(["master", "start"]);
  const agent = sandbox.tether(["wrap", "claude", "-p", "Go", "--permission-mode", "acceptEdits"], {
    env: { ANTHROPIC_BASE_URL: model.url },
  });
  await thinking.reached;

  process.kill(pid, "SIGSTOP");
  thinking.open();
  await sleep(VERDICT_DELAY_MS);
  const wasEarly = sandbox.read(file) !== undefined;
  process.kill(pid, "SIGCONT");
  return (await agent).code === 0 && !wasEarly && sandbox.read(file) === "x";
}

async function timeToFreeWaiter(signal) {
  const start = (script) => sandbox.start(["tether", "wrap", "--plan", "Edit a.js", "sh", "-c", script]);
  const until = async (hasHappened) => {
    while (!hasHappened()) await sleep(1);
  };
  const holder = start("echo started; exec sleep 60");
  await until(() => holder.stdout);
  const waiter = start("echo started");
  await until(() => waiter.stderr);

  const killedAt = performance.now();
  holder.kill(signal);
  await until(() => waiter.stdout);
  const elapsed = performance.now() - killedAt;
  await waiter.ended;
  return elapsed;
}
