// What each move of a task costs as one repository's board grows. Part of bench/team.mjs.

import { playMove } from "../src/intents/moves/moves.ts";
import { moveSchemas } from "../src/intents/moves/schemas.ts";
import { editOf, tasksFrom } from "../test/support/fleet/workload.ts";
import { memoryStore } from "../test/support/team.ts";

const PLAYER = { name: "fleet", origin: null, isAdmin: false };
const WARM_UP_TASKS = 300;
const TASKS = 300;

/** One in 50 of the intents is held, and the rest are active. */
export async function costOfRules(size) {
  const nextTask = tasksFrom(size, { contested: 0, hotSymbols: 0 });
  const store = memoryStore();
  for (let number = 0, task; number < size; number++) {
    task = number % 50 === 1 ? { ...task, id: `waiter-${number}` } : nextTask(`standing-${number}`);
    if (number % 50 === 1) await play(store, "submit", submissionOf(task));
    else {
      // Admitted alone, which takes a fraction of the time.
      const { changed } = await play(memoryStore(), "submit", submissionOf(task));
      await store.transact(undefined, () => ({ changed }));
    }
  }

  const spent = {};
  for (let number = -WARM_UP_TASKS; number < TASKS; number++) {
    for (const [move, params] of Object.entries(movesOf(nextTask(`task-${number}`)))) {
      const before = process.cpuUsage();
      await play(store, move, params);
      const { user, system } = process.cpuUsage(before);
      if (number >= 0) spent[move] = (spent[move] ?? 0) + (user + system) / 1000 / TASKS;
    }
  }
  spent["whole task"] = Object.values(spent).reduce((sum, ms) => sum + ms);
  return Object.fromEntries(Object.entries(spent).map(([move, ms]) => [move, Number(ms.toPrecision(2))]));
}

function play(store, move, params) {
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
