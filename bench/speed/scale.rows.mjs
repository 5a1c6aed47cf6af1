// A clone of ten times the usual size beside a usual one: 100,000 files, 2,000 intents and a million events.
import { join } from "node:path";
import { Sandbox } from "../../test/support/sandbox.mjs";
import { addModules, moduleOf } from "./generated-tree.mjs";
import { compileJob, median, timed } from "./master-ground.mjs";
import { Agent, contextOf, expectVerdict, joinMaster, peakMemoryOf } from "./master-line.mjs";
import { ratioRow } from "./side-by-side.mjs";

export const name = "scale";

const USUAL = { files: 10_000, intents: 200, events: 100_000 };
/** Plans that arrive together share a look at the files, which makes the intents quick to set up. */
const SHIMS = 100;

/** `quick` takes a tenth of both sizes. */
export async function measure({ quick }) {
  const sandboxes = [new Sandbox({ git: false }), new Sandbox({ git: false })];
  try {
    const usual = await setUp(sandboxes[0], quick ? 0.1 : 1);
    const large = await setUp(sandboxes[1], quick ? 1 : 10);
    const compare = async (what, unit, rounds, sample) => {
      const [few, many] = [[], []];
      for (let round = 0; round < rounds; round++) {
        few.push(await sample(usual, round));
        many.push(await sample(large, round));
      }
      return ratioRow(`At ten times the size: ${what}`, median(many), unit, "the usual size", median(few), {
        atMost: 10,
      });
    };
    const rows = [await compare("the first index", "ms", 1, firstIndex)];
    for (const clone of [usual, large]) await addIntents(clone);
    return [
      ...rows,
      await compare("a plan's verdict", "ms", 11, planVerdict),
      await compare("an edit's verdict", "ms", 11, editVerdict),
      await compare("status", "ms", 3, ({ sandbox }) => timed(() => sandbox.json(["status"]))),
      await compare("the master's peak memory", "MB", 1, ({ line }) => peakMemoryOf(line)),
      await compare("opening the record", "ms", 3, useRecord("opening")),
      await compare("writing an event", "ms", 3, useRecord("writing")),
      await compare("a writer's peak memory", "MB", 1, useRecord("megabytes")),
    ];
  } finally {
    for (const sandbox of sandboxes) await sandbox.close();
  }
}

async function setUp(sandbox, factor) {
  const files = USUAL.files * factor;
  await addModules(sandbox, 0, files);

  const line = await joinMaster(sandbox);
  const runRecordJob = await compileJob(sandbox, "record-job");
  const record = (job, ...args) => runRecordJob(job, join(sandbox.repo, ".git/tether/tether.db"), ...args);
  await record("fill", USUAL.events * factor);
  const place = { worktree: sandbox.repo, branch: "main" };
  return { sandbox, line, place, record, files, intents: USUAL.intents * factor };
}

function firstIndex({ line, place }) {
  const asked = { branch: place.branch, plan: moduleOf(0).prose, context: contextOf(place.worktree) };
  return timed(() => line.verdict("check", asked));
}

async function addIntents({ sandbox, place, intents }) {
  const lines = [];
  for (let shim = 1; shim <= SHIMS; shim++) lines.push(await joinMaster(sandbox, shim));
  let next = 0;
  const submit = async (line) => {
    while (next < intents)
      expectVerdict(await new Agent(line, place, moduleOf(next++).listed).verdict(), "continue");
  };
  await Promise.all(lines.map(submit));
}

async function planVerdict({ line, place, files }, round) {
  const agent = new Agent(line, place, moduleOf(files - 1 - round).prose);
  const time = await timed(() => agent.verdict());
  await agent.end();
  return time;
}

async function editVerdict({ sandbox, line, place, files }, round) {
  const { path, listed } = moduleOf(files - 1 - round);
  const agent = new Agent(line, place, listed);
  expectVerdict(await agent.verdict(), "continue");
  const change = agent.draft(path, join(sandbox.root, "tmp"));
  const time = await timed(async () => expectVerdict(await agent.verdict(change), "continue"));
  await agent.release();
  return time;
}

function useRecord(figure) {
  return async ({ record }) => (await record("use"))[figure];
}
