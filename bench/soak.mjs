// Twenty agents on one clone, while tether's processes are killed. Usage: npm run soak -- [SEED] [SECONDS]
import { randomInt } from "node:crypto";
import { CHECKS } from "./soak/checks.mjs";
import { runSoak } from "./soak/harness.mjs";
import { Soak } from "./soak/soak.mjs";

const [seed = randomInt(1e6), seconds = 120] = process.argv.slice(2).map(Number);
if (!Number.isInteger(seed) || !(seconds > 0)) {
  console.error("Usage: npm run soak -- [SEED] [SECONDS], where both are whole numbers.");
  process.exit(1);
}

console.log(`seed ${seed}, for ${seconds} s`);
const soak = await Soak.open(seed);
await runSoak(soak, () => soak.work(seconds).then(() => soak.settle()), CHECKS);
