// The shim at work and at rest: keys during a huge tool result, memory over a long transcript, and idling.
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { loadSqlite } from "../../src/store/sqlite.ts";
import { BareTerminal } from "./bare-terminal.mjs";
import { idleRow } from "./idling.mjs";
import { limitRow, percentile, ratioRow, withMaster } from "./side-by-side.mjs";
import { commandLines, logOf, startConversation } from "./stand-in.mjs";

export const name = "capture";

const MEGABYTE = 1e6;
const RESULT_BYTES = 10 * MEGABYTE;
const BETWEEN_KEYS_MS = 1;
const BYTES_AT_ONCE = 5 * MEGABYTE;
const USUAL_RESULT_BYTES = 100_000;
/** V8 tidies its heap once, some eight seconds after a start. */
const SETTLING_MS = 12_000;
const PATIENCE_MS = 60_000;

export function measure({ quick }) {
  return withMaster({}, async (sandbox) => {
    const database = new (loadSqlite())(sandbox.path(".git/tether/tether.db"), { readonly: true });
    sandbox.onClose(() => database.close());
    const lastStep = database
      .prepare("SELECT tool_cmd FROM turns WHERE output LIKE 'src/%' ORDER BY rowid DESC LIMIT 1")
      .pluck();
    const recorded = async (id) => {
      for (const deadline = Date.now() + PATIENCE_MS; !lastStep.get()?.includes(`${id}.log`); await sleep(5))
        if (Date.now() > deadline) throw new Error(`the shim did not record ${id}`);
    };
    const conversation = { ...(await startConversation(sandbox)), recorded };
    const idle = await restingRow(sandbox, conversation, quick);
    const memory = await memoryRows(sandbox, conversation, quick ? 50 : 500);
    return [await echoRow(sandbox, conversation, quick ? 3 : 10), ...memory, idle];
  });
}

/** `script` gets its keys beside the same work, which shows how much of a delay is the machine's own. */
async function echoRow(sandbox, conversation, rounds) {
  const script = new BareTerminal(sandbox, [
    "script",
    "-qc",
    "stty raw -echo; echo READY; exec cat",
    "/dev/null",
  ]);
  await script.shows(/READY/);
  const [ours, theirs] = [[], []];
  for (let round = 0; round < rounds; round++) {
    ours.push(...(await delaysDuringResult(conversation.terminal, conversation, `huge-${round}`)));
    theirs.push(...(await delaysDuringResult(script, conversation, `beside-${round}`)));
  }
  const row = limitRow("Key echo, p99, during a 10 MB tool result", percentile(ours, 99), "ms", 5);
  return { ...row, reference: "`script`, beside it", referenceValue: percentile(theirs, 99) };
}

/** Keys are typed on a clock and not after each echo, so that a stall counts for every key that it holds up. */
async function delaysDuringResult(terminal, { transcript, event, send, recorded }, id) {
  const [typedAt, delays] = [[], []];
  terminal.onOutput = ({ length }) =>
    delays.push(...typedAt.splice(0, length).map((at) => performance.now() - at));
  const output = logOf(RESULT_BYTES);
  const hook = event("PostToolBatch", { tool_calls: [{ tool_name: "Bash", tool_response: output }] });
  const lines = Buffer.from(commandLines(id, output));
  const typing = setInterval(() => {
    typedAt.push(performance.now());
    terminal.type("z");
  }, BETWEEN_KEYS_MS);
  try {
    await send(hook);
    await fs.promises.appendFile(transcript, lines);
    await recorded(id);
  } finally {
    clearInterval(typing);
  }
  await sleep(100);
  if (typedAt.length > 0) throw new Error(`${typedAt.length} keys were not echoed`);
  return delays;
}

async function memoryRows(sandbox, { terminal, transcript, recorded }, megabytes) {
  const node = sandbox.start(["node", "-e", "setInterval(() => {}, 1e6)"]);
  const atRest = residentOf(terminal.pid);
  const output = logOf(USUAL_RESULT_BYTES);
  const sizes = [];
  for (let step = 0; sizes.length * BYTES_AT_ONCE < megabytes * MEGABYTE; ) {
    const ids = Array.from({ length: BYTES_AT_ONCE / USUAL_RESULT_BYTES }, () => `step-${step++}`);
    fs.appendFileSync(transcript, ids.map((id) => commandLines(id, output)).join(""));
    await recorded(ids.at(-1));
    sizes.push(residentOf(terminal.pid));
  }
  const fifth = sizes.length / 5;
  const [early, late] = [1, 4].map((part) => percentile(sizes.slice(part * fifth, (part + 1) * fifth), 50));
  const row = (what, value) =>
    ratioRow(what, value, "MB", "idle Node", residentOf(node.pid), { atMost: 1.8 });
  return [
    row("Memory of the shim", atRest),
    row(`The same, at the end of a ${megabytes} MB transcript`, late),
    ratioRow("The same, against earlier in it", late, "MB", "its second fifth", early, { atMost: 1.1 }),
  ];
}

async function restingRow(sandbox, { terminal, event, send }, quick) {
  await send(event("Stop", { last_assistant_message: "Done." }));
  const pids = [terminal.pid, (await sandbox.json(["master", "status"])).pid];
  return idleRow("An idle shim and master", pids, { settlingMs: SETTLING_MS, quick });
}

function residentOf(pid) {
  return (Number(/VmRSS:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, "utf8"))[1]) * 1024) / MEGABYTE;
}
