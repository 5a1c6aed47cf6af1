// One launch of one agent. It signs each part that it changes with its tag, so the files show who did what.
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { call, say, startModel, statePlan } from "../../test/support/scripted-model.mjs";

/** Few, so that twenty agents often meet. */
export const PARTS = ["basket", "coupon", "invoice", "ledger", "parcel", "refund", "tariff", "voucher"];
const UNSIGNED = "nobody";
/** A handoff refuses a call once, and so may each of several. */
const MOST_TRIES = 4;

export const fileOf = (part) => `src/${part}.js`;
const symbolOf = (part) => `${part}Total`;
export const sourceOf = (part) => `export function ${symbolOf(part)}() {\n  return "${UNSIGNED}";\n}\n`;

/** A `stray` part is edited though the plan leaves it out. A `planless` agent never states its plan. */
export function drawTask(kind, tag, random) {
  const [first, second] = shuffled(PARTS, random);
  const hasSecond = random.chance(0.3);
  const isStray = hasSecond && kind !== "command" && random.chance(0.6);
  return {
    kind,
    tag,
    planned: hasSecond && !isStray ? [first, second] : [first],
    stray: isStray ? [second] : [],
    isPlanless: kind === "claude" && random.chance(0.1),
    mayWait: kind !== "command" || random.chance(0.9),
    pauseMs: random.between(100, 800),
  };
}

export function shuffled(items, random) {
  const keyed = items.map((item) => [random.between(0, 2 ** 31), item]);
  return keyed.sort(([a], [b]) => a - b).map(([, item]) => item);
}

/** Starts it through the built command. `run` is its process, and `model` what it talks to, if anything. */
export async function startTask(sandbox, task) {
  const launch = { command: launchCommand, run: launchRun, claude: launchClaude }[task.kind];
  const { args, env, model } = await launch(sandbox, task);
  const run = sandbox.start(["tether", ...args], { cwd: task.worktree, env });
  run.ended.then(() => model?.close());
  return Object.assign(task, { run, model });
}

/** What it has signed in its worktree, and when. */
export function changesOf(task) {
  return PARTS.filter((part) => hasSigned(task, part)).map((part) => ({
    part,
    at: fs.statSync(`${task.worktree}/${fileOf(part)}`).mtimeMs,
  }));
}

/** The last moment at which it is known to have been at work. */
export function lastSeenAtWork(sandbox, task) {
  return task.askedAt ?? fs.statSync(pulseOf(sandbox, task), { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

const pulseOf = (sandbox, { tag }) => `${sandbox.root}/tmp/${tag}.pulse`;
const summaryOf = ({ tag, planned }) =>
  `Rework ${planned.map((part) => `${symbolOf(part)} in ${fileOf(part)}`).join(" and ")} for ${tag}`;

function hasSigned({ worktree, tag }, part) {
  return fs.readFileSync(`${worktree}/${fileOf(part)}`, "utf8").includes(`"${tag}"`);
}

function launchCommand(sandbox, task) {
  const { tag, planned, pauseMs, mayWait } = task;
  const script = `
    sed -i s/${UNSIGNED}/${tag}/ ${planned.map(fileOf).join(" ")}
    for beat in 1 2 3 4; do sleep ${pauseMs / 4000}; echo "$beat" >>${pulseOf(sandbox, task)}; done`;
  const flags = ["--on-conflict", mayWait ? "wait" : "fail", "--plan", summaryOf(task)];
  return { args: ["wrap", ...flags, "sh", "-c", script] };
}

async function launchRun(_sandbox, task) {
  const act = (cmd) => call("act", { cmd });
  const model = await modelFor(task, {
    sign: (part) => [act(`edit replace ${fileOf(part)} ${UNSIGNED} ${task.tag}`)],
    finish: () => [act(`done Finished ${task.tag}`)],
  });
  const env = { TETHER_MODEL: "openai/scripted", OPENAI_BASE_URL: `${model.url}/v1` };
  return { args: ["run", summaryOf(task)], env, model };
}

async function launchClaude(_sandbox, task) {
  const changes = task.planned.map((part) => `${fileOf(part)}#${symbolOf(part)}`);
  const opening = task.isPlanless ? [] : [statePlan({ summary: summaryOf(task), changes })];
  const model = await modelFor(task, {
    sign(part) {
      const file_path = `${task.worktree}/${fileOf(part)}`;
      const edit = { file_path, old_string: UNSIGNED, new_string: task.tag };
      return [...opening.splice(0), call("Read", { file_path }), call("Edit", edit)];
    },
    finish: () => [say("Done.")],
  });
  const args = ["wrap", "claude", "-p", summaryOf(task), "--permission-mode", "acceptEdits"];
  return { args, env: { ANTHROPIC_BASE_URL: model.url }, model };
}

/** It looks at the files to see what is left to do, but gives up a stray edit that would deadlock, as it is told to. */
function modelFor(task, { sign, finish }) {
  let tries = [...task.planned, ...task.stray].flatMap((part) => Array(MOST_TRIES).fill(part));
  async function reply({ news }) {
    await sleep(task.pauseMs);
    if (!task.wasKilled) task.askedAt = Date.now();
    if (news.includes("you cannot wait for them"))
      tries = tries.filter((part) => task.planned.includes(part));
    while (tries.length > 0 && hasSigned(task, tries[0])) tries.shift();
    return tries.length > 0 ? sign(tries.shift()) : finish();
  }
  return startModel(Array(tries.length + 1).fill(reply), [], { scriptsChores: task.kind === "run" });
}
