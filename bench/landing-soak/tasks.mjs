// A task, and one launch of an agent on it, through the built command.
import { setTimeout as sleep } from "node:timers/promises";
import { call, startModel } from "../../test/support/scripted-model.mjs";
import { LISTS, migrationOf, noteOf } from "./project.mjs";

const WORKED = "the work is written";
const MOST_REPLIES = 40;

/**
 * A task that `declares` its list is held and synced. One that does not is found out only when it lands. A `lodger`
 * is a process of the user's that stays in the task's worktree.
 */
export function drawTask(tag, random) {
  const sort = random.pick(["plain", "plain", "plain", "list", "list", "migration"]);
  return {
    tag,
    sort,
    file: { list: random.pick(LISTS), migration: migrationOf(tag) }[sort],
    declares: sort !== "list" || random.chance(0.5),
    agent: random.chance(0.5) ? "run" : "command",
    landsBy: random.pick(["--land", "--land", "--land", "name", "--all"]),
    /** How often its user starts an agent on it again, if it has not landed. */
    resumes: random.pick([0, 2, 2, 2]),
    hasLodger: random.chance(0.1),
    pauseMs: random.between(50, 500),
    isWritten: false,
    launches: [],
  };
}

/** A plain command, which cannot be sent back. `atWork` is called once it has written, and before it ends. */
export function startCommand(sandbox, task, flags, atWork) {
  const script = `${writing(task)} && echo ${WORKED} && read go`;
  const args = ["wrap", "-w", task.tag, ...flags, "--plan", summaryOf(task), "sh", "-c", script];
  const run = sandbox.start(["tether", ...args], { input: null });
  run.says(new RegExp(`^${WORKED}`, "m")).then(async (hasWorked) => {
    task.isWritten ||= hasWorked;
    await sleep(task.pauseMs);
    if (hasWorked) atWork(run);
    run.stdin.end("go\n");
  });
  return run;
}

/** tether's own agent. It writes the task's work, and whenever it is sent back, mends it. */
export async function startAgent(sandbox, task, flags, atWork) {
  const act = (cmd) => [call("act", { cmd })];
  async function reply({ news }) {
    const hasWorked = new RegExp(`^${WORKED}`, "m").test(news);
    task.isWritten ||= hasWorked;
    await sleep(task.pauseMs);
    atWork(run);
    if (hasWorked) return act(`done Finished ${task.tag}`);
    const steps = [`sh mend.sh ${task.tag}`, task.isWritten ? [] : writing(task), `echo ${WORKED}`];
    return act(`bash ${steps.flat().join(" && ")}`);
  }
  const model = await startModel(Array(MOST_REPLIES).fill(reply), [], { scriptsChores: true });
  const env = { TETHER_MODEL: "openai/scripted", OPENAI_BASE_URL: `${model.url}/v1` };
  const run = sandbox.start(["tether", "run", "-w", task.tag, ...flags, summaryOf(task)], { env });
  run.ended.then(model.close);
  return run;
}

const writing = ({ tag, file = "" }) => `sh write.sh ${tag} ${file}`;

function summaryOf({ tag, file, declares }) {
  return `Add ${noteOf(tag)}${file && declares ? ` and ${file}` : ""}`;
}
