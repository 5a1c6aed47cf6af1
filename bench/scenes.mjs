// Plays the seeded scenes of syncing agents, and prints each that goes wrong.
// Usage: npm run bench:scenes -- [COUNT] [FIRST_SEED]
import { PLAIN_GIT } from "../test/support/branches.ts";
import { playScene } from "../test/support/sync-scenes.ts";

const [count = 500, first = 1] = process.argv.slice(2).map(Number);
Object.assign(process.env, PLAIN_GIT);

let [syncs, failures] = [0, 0];
for (let seed = first; seed < first + count; seed++) {
  try {
    syncs += await playScene(seed);
  } catch (error) {
    failures++;
    console.log(error.message);
  }
}
console.log(
  `${count} scenes, ${syncs} syncs. Scenes with a change lost or doubled, or a conflict: ${failures}.`,
);
process.exitCode = failures > 0 ? 1 : 0;
