// Agents land tasks on one base branch, while tether's processes are killed.
// Usage: npm run soak:landing -- [SEED] [TASKS] [AGENTS]
import { randomInt } from "node:crypto";
import { CHECKS } from "./landing-soak/checks.mjs";
import { LandingSoak } from "./landing-soak/soak.mjs";
import { runSoak } from "./soak/harness.mjs";

const [seed = randomInt(1e6), tasks = 200, agents = 20] = process.argv.slice(2).map(Number);
if (![seed, tasks, agents].every(Number.isInteger) || tasks < 1 || agents < 1) {
  console.error("Usage: npm run soak:landing -- [SEED] [TASKS] [AGENTS], where all are whole numbers.");
  process.exit(1);
}

console.log(`seed ${seed}: ${agents} agents, ${tasks} tasks`);
const soak = await LandingSoak.open(seed);
await runSoak(soak, () => soak.work(tasks, agents).then(() => soak.settle()), CHECKS);
