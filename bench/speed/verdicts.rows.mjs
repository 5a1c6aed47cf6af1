// Verdicts of a built master with 200 live intents on webpack's source, each beside a durable round trip.
import { once } from "node:events";
import fs from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { PROJECT, Sandbox } from "../../test/support/sandbox.mjs";
import { idleRow } from "./idling.mjs";
import { letCheckoutsAge, median, timed, webpackSource } from "./master-ground.mjs";
import { Agent, expectVerdict, joinMaster, Line } from "./master-line.mjs";
import { ratioRow } from "./side-by-side.mjs";

export const name = "verdicts";

const LIVE_INTENTS = 200;
const BUSY_WORKTREES = 4;
const ROUND_TRIP = "a ws round trip with one durable commit";
/** After this much work, V8 tidies its heap once, some half a minute later. */
const SETTLING_MS = 45_000;

export async function measure({ quick }) {
  const sandbox = new Sandbox({ tree: webpackSource() });
  try {
    const scene = await setScene(sandbox);
    const rounds = quick ? 15 : 100;
    const row = async (what, most, count, sample) => {
      const [times, trips] = [[], []];
      for (let round = 0; round < count; round++) {
        times.push(await sample(scene, round));
        trips.push(await scene.roundTrip());
      }
      return ratioRow(what, median(times), "ms", ROUND_TRIP, median(trips), { atMost: most });
    };
    return [
      await row("A plan's verdict, with a list of changes, p50", 10, rounds, planVerdict("listed")),
      await row("A plan's verdict, in prose alone, p50", 10, rounds, planVerdict("prose")),
      await row("An edit's verdict when nobody else has touched the file, p50", 4, rounds, editVerdict),
      await row("From a blocker's end to the waiter's release, p50", 20, rounds / 2, release(false)),
      await row("The same if the blocker leaves unmerged work, p50", 20, rounds / 2, release(true)),
      await idleRow(`An idle master with ${LIVE_INTENTS} live intents`, [scene.line.masterPid], {
        settlingMs: SETTLING_MS,
        quick,
      }),
    ];
  } finally {
    await sandbox.close();
  }
}

/** Each live intent has a connection of its own, has edited a file, and came as a list or as prose in turn. */
async function setScene(sandbox) {
  const placeOn = (branch) => ({ branch, worktree: sandbox.addWorktree(branch) });
  const busy = Array.from({ length: BUSY_WORKTREES }, (_, index) => placeOn(`busy-${index}`));
  const [place, blockersPlace] = ["measured", "blocker"].map(placeOn);
  await letCheckoutsAge(
    sandbox,
    [...busy, place, blockersPlace].map(({ worktree }) => worktree),
  );
  const drafts = join(sandbox.root, "tmp");
  const tasks = tasksIn(sandbox.repo);
  for (let live = 0; live < LIVE_INTENTS; live++) {
    const line = await joinMaster(sandbox, live + 1);
    for (;;) {
      const task = tasks.pop();
      const agent = new Agent(line, busy[live % BUSY_WORKTREES], live % 2 ? task.prose : task.listed);
      if ((await agent.verdict()) !== "continue") continue;
      const change = agent.draft(task.path, drafts);
      expectVerdict(await agent.verdict(change), "continue");
      await agent.write(change);
      break;
    }
  }
  const line = await joinMaster(sandbox);
  const waitersLine = await joinMaster(sandbox, LIVE_INTENTS + 1);
  const free = [];
  for (const task of tasks) {
    const agent = new Agent(line, place, task.listed);
    if ((await agent.verdict()) === "continue") free.push(task);
    await agent.end();
  }
  const roundTrip = await startEcho(sandbox, new Agent(line, place, free[0].listed).submission);
  return { sandbox, line, waitersLine, place, blockersPlace, drafts, free, roundTrip };
}

/** One for each class file, about one of its methods, in the words of that file's comments. */
function tasksIn(repo) {
  const paths = fs.readdirSync(join(repo, "lib"), { recursive: true }).filter((path) => path.endsWith(".js"));
  const spelledOut = (name) => name.replace(/(?<=[a-z])[A-Z]/g, " $&").toLowerCase();
  const tasks = paths.sort().flatMap((file) => {
    const [path, owner] = [`lib/${file}`, basename(file, ".js")];
    const source = fs.readFileSync(join(repo, path), "utf8");
    const method = [...source.matchAll(/^\t(\w+)\(.*\) \{$/gm)].at(-1)?.[1];
    const steps = [...source.matchAll(/^\s*(?:\*|\/\/) ([A-Za-z][\w ,.]{25,})$/gm)]
      .slice(-3)
      .map(([, text]) => text);
    if (!method || steps.length === 0) return [];
    const prose = { summary: `Fix ${spelledOut(method)} for the ${spelledOut(owner)}`, steps };
    return [{ path, prose, listed: { ...prose, changes: [`${path}#${owner}.${method}`] } }];
  });
  // Neighbours in the alphabet are alike, so those that stay free are taken from all over it.
  return [0, 1, 2].flatMap((turn) => tasks.filter((_, index) => index % 3 === turn));
}

async function startEcho(sandbox, request) {
  const [socket, database] = ["echo.sock", "echo.db"].map((name) => join(sandbox.root, name));
  const echo = sandbox.start(["node", join(PROJECT, "bench/speed/durable-echo.mjs"), socket, database]);
  while (!echo.stdout && !echo.stderr) await sleep(10);
  const line = await Line.open(socket);
  sandbox.onClose(() => line.close());
  const roundTrip = () => timed(() => line.request("admit", request));
  // It is to be as warm as the master.
  for (let round = 0; round < 3 * LIVE_INTENTS; round++) await roundTrip();
  return roundTrip;
}

function planVerdict(form) {
  return async ({ line, place, free }, round) => {
    const agent = new Agent(line, place, free[round % free.length][form], { mayWait: true });
    const time = await timed(() => agent.verdict());
    await agent.end();
    return time;
  };
}

async function editVerdict({ sandbox, line, place, free, drafts }, round) {
  const task = free[round % free.length];
  const agent = new Agent(line, place, task.listed);
  expectVerdict(await agent.verdict(), "continue");
  const change = agent.draft(task.path, drafts);
  const time = await timed(async () => expectVerdict(await agent.verdict(change), "continue"));
  // The master's reading of it must not run on into the round trip.
  await agent.write(change);
  await agent.release();
  sandbox.git("-C", place.worktree, "checkout", "--", task.path);
  return time;
}

function release(leavesWork) {
  return async ({ sandbox, line, waitersLine, place, blockersPlace, free, drafts }, round) => {
    const task = free[round % free.length];
    const blocker = new Agent(line, blockersPlace, task.listed);
    expectVerdict(await blocker.verdict(), "continue");
    if (leavesWork) {
      const change = blocker.draft(task.path, drafts);
      expectVerdict(await blocker.verdict(change), "continue");
      await blocker.write(change);
    }
    const waiter = new Agent(waitersLine, place, task.listed, { mayWait: true });
    expectVerdict(await waiter.verdict(), "hold");
    const released = once(waitersLine, waiter.id).then(() => waiter.verdict());
    const time = await timed(() => Promise.all([blocker.end(), released]));
    expectVerdict(await released, "continue");
    await waiter.end();
    if (leavesWork) await blocker.release();
    sandbox.git("-C", blockersPlace.worktree, "checkout", "--", task.path);
    return time;
  };
}
