// Replays a history from nothing to a tested base branch: all at once with `-w --land`, or one commit at a time.
import { inSandbox, landOneAtATime, timed } from "./ground.mjs";
import { failureOf, jobsOf, startInOrder, upstreamTree } from "./history.mjs";

/** It takes no time, so that a chain's time is its commands'. The queue still has to ready a worktree for it. */
const GATE = "true";

/** Each command takes `workSeconds`. Resolves to a line for each that `failed`, whether main `isUpstream`, and the `seconds`. */
export function landHistory(history, base, { withTether, workSeconds }) {
  return inSandbox(base, async (sandbox) => {
    const jobs = jobsOf(sandbox, history).map((job) => ({
      ...job,
      command: ["sh", "-c", `echo started && sleep ${workSeconds} && git apply "$1"`, "sh", job.patch],
    }));
    const upstream = upstreamTree(sandbox, jobs);
    const { result: runs, seconds } = await timed(() => (withTether ? atOnce : inSeries)(sandbox, jobs));
    return {
      failed: runs.flatMap((run, index) => failureOf(jobs[index].branch, run)),
      isUpstream: sandbox.git("rev-parse", "main^{tree}") === upstream,
      seconds,
    };
  });
}

async function atOnce(sandbox, jobs) {
  const runs = await startInOrder(jobs, ({ branch, plan, command }) =>
    sandbox.start([
      "tether",
      "wrap",
      "-w",
      branch,
      "--land",
      "--verify",
      GATE,
      "--plan-file",
      plan,
      ...command,
    ]),
  );
  return Promise.all(runs.map(({ ended }) => ended));
}

/** Without tether, nothing says which commits need an earlier one, so each waits for the last to land. */
async function inSeries(sandbox, jobs) {
  const runs = [];
  for (const { branch, command } of jobs) {
    const worktree = sandbox.addWorktree(branch);
    const run = await sandbox.start(command, { cwd: worktree }).ended;
    runs.push(run.code === 0 ? await landOneAtATime(sandbox, GATE, [worktree]) : run);
  }
  return runs;
}
