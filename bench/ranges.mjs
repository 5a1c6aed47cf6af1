// Replays CooperBench's changed line ranges through the edit guard. The data has no source, so each file
// is made of numbered lines and a feature rewrites those in its ranges.
// Usage: npm run bench:ranges -- cooperbench.features.jsonl
import { readTextFile } from "../src/system/files.ts";
import { startBareAgent } from "../test/support/bare-agent.ts";
import { Sandbox } from "../test/support/sandbox.mjs";

const text = process.argv[2] && readTextFile(process.argv[2]);
if (!text) {
  console.error("Usage: npm run bench:ranges -- cooperbench.features.jsonl");
  process.exit(1);
}
const features = text
  .split("\n")
  .filter((line) => line.trim())
  .map((line) => JSON.parse(line));
const lengths = new Map();
for (const [path, ranges] of features.flatMap((feature) => Object.entries(feature.ranges))) {
  lengths.set(path, Math.max(lengths.get(path) ?? 0, ...ranges.flat()));
}

const files = Object.fromEntries([...lengths.keys()].map((path) => [path, contentOf(path)]));
const sandbox = new Sandbox({ files });
const worktrees = ["first", "second"].map((name) => sandbox.addWorktree(name));
const held = { conflicts: [], clean: [] };
try {
  for (const [index, first] of features.entries()) {
    for (const second of features.slice(index + 1)) {
      const label = Object.keys(held).find((each) => first[each].includes(second.id));
      if (label) held[label].push(await isHeld([first, second]));
    }
  }
} finally {
  await sandbox.close();
}
console.log(`pairs that conflict and were held: ${rate(held.conflicts)}`);
console.log(`pairs that merge and were held: ${rate(held.clean)}`);

async function isHeld(pair) {
  const agents = await Promise.all(
    pair.map(({ id }, index) => startBareAgent(sandbox, id, { cwd: worktrees[index] })),
  );
  const edits = pair.flatMap((feature, index) =>
    Object.keys(feature.ranges).map((path) => () => agents[index].write(path, contentOf(path, feature))),
  );
  let wasHeld = false;
  for (const edit of edits) wasHeld ||= "held" in (await edit());
  for (const worktree of worktrees) sandbox.git("-C", worktree, "reset", "--hard");
  for (const agent of agents.reverse()) await agent.finish();
  return wasHeld;
}

function contentOf(path, feature) {
  const isChanged = (line) => feature?.ranges[path].some(([first, last]) => first <= line && line <= last);
  const lines = Array.from({ length: lengths.get(path) + 5 }, (_, index) => index + 1);
  return lines
    .map((line) => (isChanged(line) ? `line ${line} by ${feature.id}\n` : `line ${line}\n`))
    .join("");
}

function rate(verdicts) {
  const count = verdicts.filter(Boolean).length;
  return `${count} of ${verdicts.length} (${((100 * count) / verdicts.length).toFixed(1)}%)`;
}
