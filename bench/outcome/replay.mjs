// Replays a history as plain commands that are started at once, each in its own worktree, and merges their branches.
import { inSandbox, timed } from "./ground.mjs";
import { failureOf, inScratchWorktree, jobsOf, startInOrder, upstreamTree } from "./history.mjs";

// Each command says that it has started, and waits for a line. So none is over before the last has been started.
const APPLY = 'echo started && read go && git apply "$1"';
const APPLY_AND_COMMIT = `${APPLY} && git add --all && git commit --quiet --message "$2"`;

/**
 * Work that its command does not commit is landed by `tether land --all`, or without tether is committed and merged
 * by hand. Resolves to a line for each command that `failed`, the branches that are `conflicting`, whether the final
 * tree `isUpstream`, and the `seconds` taken.
 */
export function replay(history, base, { withTether, commits }) {
  return inSandbox(base, async (sandbox) => {
    const jobs = jobsOf(sandbox, history).map((job) => ({
      ...job,
      worktree: sandbox.addWorktree(job.branch),
    }));
    const upstream = upstreamTree(sandbox, jobs);
    const { result, seconds } = await timed(async () => {
      const failed = await runAtOnce(sandbox, jobs, { withTether, commits });
      if (withTether && !commits) return landAll(sandbox, failed);
      if (!commits) for (const job of jobs) commitWork(sandbox, job);
      return { failed, ...mergeInOrder(sandbox, jobs) };
    });
    const { tree, ...outcome } = result;
    return { ...outcome, isUpstream: tree === upstream, seconds };
  });
}

async function runAtOnce(sandbox, jobs, { withTether, commits }) {
  const runs = await startInOrder(jobs, ({ summary, patch, plan, worktree }) => {
    const wrapper = withTether ? ["tether", "wrap", "--plan-file", plan, "--"] : [];
    const command = ["sh", "-c", commits ? APPLY_AND_COMMIT : APPLY, "sh", patch, summary];
    return sandbox.start([...wrapper, ...command], { cwd: worktree, input: null });
  });
  for (const { stdin } of runs) stdin.end("go\n");
  await Promise.all(runs.map(({ ended }) => ended));
  return runs.flatMap((run, index) => failureOf(jobs[index].branch, run));
}

async function landAll(sandbox, failed) {
  const land = await sandbox.tether(["land", "--all", "--json"]);
  const { entries = [] } = JSON.parse(land.stdout || "{}");
  return {
    failed: [...failed, ...failureOf("tether land --all", land)],
    conflicting: entries.flatMap(({ branch, state }) => (state === "conflict" ? branch : [])),
    tree: sandbox.git("rev-parse", "main^{tree}"),
  };
}

function commitWork(sandbox, { worktree, summary }) {
  sandbox.git("-C", worktree, "add", "--all");
  if (sandbox.git("-C", worktree, "status", "--porcelain"))
    sandbox.git("-C", worktree, "commit", "--message", summary);
}

/** A branch that conflicts is left out. */
function mergeInOrder(sandbox, jobs) {
  return inScratchWorktree(sandbox, (git) => {
    const conflicting = [];
    for (const { branch } of jobs) {
      try {
        git("merge", "--no-edit", branch);
      } catch {
        git("merge", "--abort");
        conflicting.push(branch);
      }
    }
    return { conflicting, tree: git("rev-parse", "HEAD^{tree}") };
  });
}
