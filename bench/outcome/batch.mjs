// Lands a batch of finished work: by `tether land --all`, or by the script that takes one branch at a time.
import { join } from "node:path";
import { inSandbox, landOneAtATime, succeed, timed, writePlan } from "./ground.mjs";

const BROKEN = "}";

/**
 * Each of `count` commands leaves a new module in a worktree of `base`, and the one numbered `bad` a broken one. The
 * gate finds that, and takes `gateSeconds`. Only the landing is timed. Resolves to the `seconds`, the gate's `runs`,
 * and the numbers of the work that is `missing` from main.
 */
export function landBatch(base, { withTether, count, bad, gateSeconds }) {
  return inSandbox(base, async (sandbox) => {
    const numbers = Array.from({ length: count }, (_, index) => index + 1);
    for (const number of numbers) await finishWork(sandbox, number, number === bad);
    const runs = join(sandbox.root, "gate-runs");
    const gate = `echo >>${runs}; sleep ${gateSeconds}; ! grep -qsx '${BROKEN}' features/*`;

    const worktrees = numbers.map((number) => `${sandbox.repo}-${branchOf(number)}`);
    const { seconds } = await timed(() =>
      withTether
        ? sandbox.tether(["land", "--all", "--verify", gate])
        : landOneAtATime(sandbox, gate, worktrees),
    );
    const landed = sandbox.git("ls-tree", "-r", "--name-only", "main", "features").split("\n");
    const missing = numbers.filter((number) => !landed.includes(fileOf(number)));
    return { seconds, runs: sandbox.read(runs)?.length ?? 0, missing };
  });
}

const branchOf = (number) => `feature-${number}`;
const fileOf = (number) => `features/${number}.js`;

function finishWork(sandbox, number, isBad) {
  const [branch, file] = [branchOf(number), fileOf(number)];
  const plan = writePlan(sandbox, branch, { summary: `Add feature ${number}`, changes: [file] });
  const source = isBad ? BROKEN : `module.exports = ${number}`;
  const command = ["sh", "-c", `mkdir -p features && echo '${source}' >${file}`];
  return succeed(sandbox, ["tether", "wrap", "-w", branch, "--plan-file", plan, ...command]);
}
