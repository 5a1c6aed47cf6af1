// A history as jobs to replay. It is a list of `{ summary, changes, patch }`, oldest first.
import { join } from "node:path";
import { writeInput, writePlan } from "./ground.mjs";

const PATIENCE_PER_COMMAND_MS = 30_000;

export function jobsOf(sandbox, history) {
  return history.map(({ summary, changes, patch }, index) => {
    const branch = `commit-${index + 1}`;
    const plan = writePlan(sandbox, branch, { summary, changes });
    return { branch, summary, plan, patch: writeInput(sandbox, `${branch}.patch`, patch) };
  });
}

/** The most commits that have to follow one another, as each changes a path of the one before. */
export function longestChain(history) {
  const lengthAt = new Map();
  for (const { changes } of history) {
    const length = 1 + Math.max(0, ...changes.map((path) => lengthAt.get(path) ?? 0));
    for (const path of changes) lengthAt.set(path, length);
  }
  return Math.max(...lengthAt.values());
}

/** The id of upstream's final tree. Throws if the history does not fit its base. */
export function upstreamTree(sandbox, jobs) {
  return inScratchWorktree(sandbox, (git) => {
    for (const { patch } of jobs) git("apply", patch);
    git("add", "--all");
    return git("write-tree");
  });
}

/**
 * Starts each job once the one before it has said "started" or is held, which fixes their order. One that never ends
 * is killed.
 */
export async function startInOrder(jobs, start) {
  const runs = [];
  const deadline = AbortSignal.timeout(jobs.length * PATIENCE_PER_COMMAND_MS);
  deadline.onabort = () => {
    for (const run of runs) run.kill("SIGKILL");
  };
  for (const job of jobs) {
    deadline.throwIfAborted();
    runs.push(start(job));
    await runs.at(-1).says(/^(?:started$|tether: held by)/m);
  }
  return runs;
}

export function failureOf(name, { code, signal, stdout, stderr }) {
  const lastWords = (stderr || stdout).trim().split("\n").slice(-2).join(" ");
  return code === 0 ? [] : [`${name} ended with ${signal ?? code}: ${lastWords}`];
}

export function inScratchWorktree(sandbox, use) {
  const path = join(sandbox.root, "scratch");
  sandbox.git("worktree", "add", "--detach", path, "main");
  const result = use((...args) => sandbox.git("-C", path, ...args));
  sandbox.git("worktree", "remove", "--force", path);
  return result;
}
