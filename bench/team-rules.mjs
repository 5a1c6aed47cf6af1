// What each move of a task costs as one repository's board grows. Part of bench/team.mjs.

import { playMove } from "../src/intents/moves/moves.ts";
import { moveSchemas } from "../src/intents/moves/schemas.ts";
import { editOf, tasksFrom } from "../test/support/fleet/workload.ts";

const PLAYER = { name: "fleet", origin: null, isAdmin: false };
const WARM_UP_TASKS = 10;
const TASKS = 30;

/** One in 50 of the intents is held, and the rest are active. */
export async function costOfRules(size) {
  const nextTask = tasksFrom(size, { contested: 0, hotSymbols: 0 });
  let intents = [];
  for (let number = 0; intents.length < size; number++) {
    const task = nextTask(`standing-${number}`);
    let { intents: after } = await play([], "submit", submissionOf(task));
    if (number % 50 === 0)
      ({ intents: after } = await play(
        after.counted,
        "submit",
        submissionOf({ ...task, id: `waiter-${number}` }),
      ));
    intents.push(...after.counted);
  }

  const spent = {};
  for (let number = -WARM_UP_TASKS; number < TASKS; number++) {
    for (const [move, params] of Object.entries(movesOf(nextTask(`task-${number}`)))) {
      const before = process.cpuUsage();
      intents = (await play(intents, move, params)).intents.counted;
      const { user, system } = process.cpuUsage(before);
      if (number >= 0) spent[move] = (spent[move] ?? 0) + (user + system) / 1000 / TASKS;
    }
  }
  spent["whole task"] = Object.values(spent).reduce((sum, ms) => sum + ms);
  return Object.fromEntries(Object.entries(spent).map(([move, ms]) => [move, Number(ms.toPrecision(2))]));
}

function play(intents, move, params) {
  const store = { transact: async (_alsoLoad, decide) => decide(intents, 0) };
  return playMove(store, PLAYER, move, moveSchemas[move].params.parse(params));
}

function submissionOf({ id, plan, claims, gists }) {
  const claimant = {
    id,
    session: id,
    agent: "",
    worktree: `/${id}`,
    branch: id,
    owner: { pid: 1, started: "" },
  };
  return { claimant, revision: 1, plan, mayWait: true, facts: { claims, gists, alreadyHas: [] } };
}

function movesOf(task) {
  const { id: intent } = task;
  const { edit, write } = editOf(task, `/${intent}`);
  const change = { call: "edit", edits: [edit], discards: [], unseenIn: [] };
  return {
    finishedInTheWay: task,
    submit: submissionOf(task),
    change: { intent, revision: 1, mayWait: true, change, renamed: [], facts: null },
    report: { intent, writes: [write], over: ["edit"], branch: intent },
    end: { intent, ending: "finished", why: "done", unmerged: [] },
  };
}
