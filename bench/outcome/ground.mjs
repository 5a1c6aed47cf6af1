// What the rows of the outcome benchmark share.
import { join } from "node:path";
import { PROJECT, Sandbox } from "../../test/support/sandbox.mjs";

/** `base` has the `tree` or `files` that the repository starts from. */
export async function inSandbox(base, use) {
  const sandbox = new Sandbox(base);
  try {
    sandbox.setGitUser();
    return await use(sandbox);
  } finally {
    await sandbox.close();
  }
}

export function writePlan(sandbox, branch, plan) {
  return writeInput(sandbox, `${branch}.json`, JSON.stringify(plan));
}

export function writeInput(sandbox, name, text) {
  return sandbox.write(join(sandbox.root, "input", name), text);
}

export function landOneAtATime(sandbox, gate, worktrees) {
  return sandbox.start(["sh", join(PROJECT, "bench/outcome/one-at-a-time.sh"), gate, ...worktrees]).ended;
}

export async function succeed(sandbox, command, cwd) {
  const { code, stderr } = await sandbox.start(command, { cwd }).ended;
  if (code !== 0) throw new Error(`${command.join(" ")} exited with ${code}: ${stderr}`);
}

export async function timed(work) {
  const began = performance.now();
  const result = await work();
  return { result, seconds: (performance.now() - began) / 1000 };
}
