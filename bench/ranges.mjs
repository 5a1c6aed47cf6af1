// Replays CooperBench's changed line ranges through the edit guard. The data has no source, so each file
// is made of numbered lines and a feature rewrites those in its ranges. The data records an insertion as
// the line before it, so a range of one line could be either, and both readings are played.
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
try {
  for (const reading of ["a rewrite", "an insertion"]) {
    const held = { conflicts: [], clean: [] };
    for (const [index, first] of features.entries()) {
      for (const second of features.slice(index + 1)) {
        const label = Object.keys(held).find((each) => first[each].includes(second.id));
        if (label) held[label].push(await isHeld([first, second], reading));
      }
    }
    console.log(`one line as ${reading}: caught ${rate(held.conflicts)}, falsely held ${rate(held.clean)}`);
  }
} finally {
  await sandbox.close();
}

async function isHeld(pair, reading) {
  const agents = await Promise.all(
    pair.map(({ id }, index) => startBareAgent(sandbox, id, { cwd: worktrees[index] })),
  );
  const edits = pair.flatMap((feature, index) =>
    Object.keys(feature.ranges).map(
      (path) => () => agents[index].write(path, contentOf(path, feature, reading)),
    ),
  );
  let wasHeld = false;
  for (const edit of edits) wasHeld ||= "held" in (await edit());
  for (const worktree of worktrees) sandbox.git("-C", worktree, "reset", "--hard");
  for (const agent of agents.reverse()) await agent.finish();
  return wasHeld;
}

function contentOf(path, feature, reading) {
  const textOf = (line) => {
    const range = feature?.ranges[path].find(([first, last]) => first <= line && line <= last);
    const kept = !range || (reading === "an insertion" && range[0] === range[1]) ? `line ${line}\n` : "";
    return range ? `${kept}line ${line} by ${feature.id}\n` : kept;
  };
  return Array.from({ length: lengths.get(path) + 5 }, (_, index) => textOf(index + 1)).join("");
}

function rate(verdicts) {
  const count = verdicts.filter(Boolean).length;
  return `${count} of ${verdicts.length} (${((100 * count) / verdicts.length).toFixed(1)}%)`;
}
