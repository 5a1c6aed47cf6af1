// Replays a history as plain commands that are started at once, each in its own worktree, and merges their branches.
import { join } from "node:path";
import { Sandbox } from "../../test/support/sandbox.mjs";

const PATIENCE_PER_COMMAND_MS = 30_000;

// Each command says that it has started, and waits for a line. So none is over before the last has been started.
const APPLY = 'echo started && read go && git apply "$1"';
const APPLY_AND_COMMIT = `${APPLY} && git add --all && git commit --quiet --message "$2"`;

/**
 * `history` is a list of `{ summary, changes, patch }`, oldest first, and `base` has the `tree` or `files` that it
 * starts from. Work that its command does not commit is committed once all have ended, and with tether there is then
 * a second outcome, `afterSync`. An outcome has a line for each command that `failed`, the branches that are
 * `conflicting`, whether the final tree `isUpstream`, and the `seconds` taken.
 */
export async function replay(history, base, { withTether, commits }) {
  const sandbox = new Sandbox(base);
  try {
    sandbox.setGitUser();
    const jobs = history.map((commit, index) => prepare(sandbox, commit, index));
    const upstream = applyInSeries(sandbox, jobs);

    const startedAt = performance.now();
    const runs = await runAtOnce(sandbox, jobs, (job) => commandFor(job, { withTether, commits }));
    const seconds = secondsSince(startedAt);
    const failed = runs.flatMap((run, index) => failureOf(jobs[index].branch, run));
    if (!commits) for (const job of jobs) commitWork(sandbox, job);
    const outcome = { failed, ...mergeInOrder(sandbox, jobs, upstream), seconds };
    if (commits || !withTether) return outcome;

    const syncedAt = performance.now();
    const sync = await sandbox.tether(["sync", "--all"]);
    const afterSync = {
      failed: [...failed, ...failureOf("tether sync --all", sync)],
      seconds: seconds + secondsSince(syncedAt),
      ...mergeInOrder(sandbox, jobs, upstream),
    };
    return { ...outcome, afterSync };
  } finally {
    await sandbox.close();
  }
}

function prepare(sandbox, { summary, changes, patch }, index) {
  const branch = `commit-${index + 1}`;
  const write = (ending, text) => sandbox.write(join(sandbox.root, "input", branch + ending), text);
  return {
    branch,
    summary,
    worktree: sandbox.addWorktree(branch),
    patch: write(".patch", patch),
    plan: write(".json", JSON.stringify({ summary, changes })),
  };
}

/** The id of upstream's final tree. Throws if the history does not fit its base. */
function applyInSeries(sandbox, jobs) {
  return inScratchWorktree(sandbox, (git) => {
    for (const { patch } of jobs) git("apply", patch);
    git("add", "--all");
    return git("write-tree");
  });
}

function commandFor({ summary, patch, plan }, { withTether, commits }) {
  const command = ["sh", "-c", commits ? APPLY_AND_COMMIT : APPLY, "sh", patch, summary];
  return withTether ? ["tether", "wrap", "--plan-file", plan, "--", ...command] : command;
}

/** Each is started once the one before it runs or is held, which fixes their order. One that never ends is killed. */
async function runAtOnce(sandbox, jobs, commandOf) {
  const runs = [];
  const deadline = AbortSignal.timeout(jobs.length * PATIENCE_PER_COMMAND_MS);
  deadline.onabort = () => {
    for (const run of runs) run.kill("SIGKILL");
  };
  for (const job of jobs) {
    deadline.throwIfAborted();
    const run = sandbox.start(commandOf(job), { cwd: job.worktree, input: null });
    runs.push(run);
    await run.spoke;
  }
  for (const { stdin } of runs) stdin.end("go\n");
  return Promise.all(runs.map(({ ended }) => ended));
}

function failureOf(name, { code, signal, stdout, stderr }) {
  const lastWords = (stderr || stdout).trim().split("\n").slice(-2).join(" ");
  return code === 0 ? [] : [`${name} ended with ${signal ?? code}: ${lastWords}`];
}

function commitWork(sandbox, { worktree, summary }) {
  sandbox.git("-C", worktree, "add", "--all");
  if (sandbox.git("-C", worktree, "status", "--porcelain"))
    sandbox.git("-C", worktree, "commit", "--message", summary);
}

/** A branch that conflicts is left out. The base branch stays where it is, so this can be done again. */
function mergeInOrder(sandbox, jobs, upstream) {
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
    return { conflicting, isUpstream: git("rev-parse", "HEAD^{tree}") === upstream };
  });
}

function inScratchWorktree(sandbox, use) {
  const path = join(sandbox.root, "scratch");
  sandbox.git("worktree", "add", "--detach", path, "main");
  const result = use((...args) => sandbox.git("-C", path, ...args));
  sandbox.git("worktree", "remove", "--force", path);
  return result;
}

function secondsSince(start) {
  return (performance.now() - start) / 1000;
}
