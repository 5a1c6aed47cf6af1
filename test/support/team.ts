// The admission rules with nothing around them, on a bare board or on a store. Agents are named by a letter, and so is each symbol of
// the one file that they all work on.

import { unreadFootprint } from "../../src/intents/edit-footprint.ts";
import { IntentIndex } from "../../src/intents/index/intent-index.ts";
import { claimsOf, isLive } from "../../src/intents/intent.ts";
import { currentVerdict, decideChange, submit } from "../../src/intents/moves/admission.ts";
import { end } from "../../src/intents/moves/endings.ts";
import { IntentSet } from "../../src/intents/moves/intent-set.ts";
import { playMove } from "../../src/intents/moves/moves.ts";
import { moveSchemas } from "../../src/intents/moves/schemas.ts";
import { recordWrites } from "../../src/intents/moves/writes.ts";
import { findEditOverlaps } from "../../src/intents/verdicts/edit-overlaps.ts";
import { claim } from "./claims.ts";

const claimsTo = (symbols, flag = "") => [...symbols].map((symbol) => claim(`change a.js#${symbol}${flag}`));
/** An edit's draft is named after the symbols that it touches. */
const traced = (edit) => ({ ...edit, ...unreadFootprint(edit, claimsTo(edit.after.slice(1), " seen")) });

export function team() {
  const board = new IntentSet(new IntentIndex().draft(), 0);
  const latest = new Map();
  let commands = 0;
  const ask = (id) => submit(board, latest.get(id), latest.get(id).facts);

  function change(id, edits = [], call = `command ${++commands}`) {
    const onPlan = currentVerdict(board, id, latest.get(id).revision) ?? ask(id);
    if (onPlan.verdict !== "continue") return onPlan;
    const move = changeOf(latest.get(id), edits, call);
    const step = decideChange(board, move);
    return step.verdict ? step : decideChange(board, { ...move, facts: compare(board.get(id), edits, step) });
  }

  return {
    board,
    counted: () => board.index.all(),
    live: () => board.index.all().filter(isLive),
    ask,
    change,
    hasAsked: (id) => latest.has(id),
    want(id, symbols, options) {
      latest.set(id, submissionOf(id, symbols, latest.get(id), options));
      return ask(id);
    },
    edit: (id, symbols) => change(id, [editOf(symbols)], symbols),
    report: (id) => void recordWrites(board, id, reportOf(board.get(id))),
    end: (id, ending = "finished") => end(board, id, endingOf(board.find(id), ending)),
  };
}

/** A store with no database, whose clock counts its transactions. */
export function memoryStore(counted = new IntentIndex()) {
  const rows = new Map();
  let now = 0;
  const save = (intent) => {
    const ordinal = rows.get(intent.id)?.ordinal ?? rows.size + 1;
    rows.set(intent.id, { intent, ordinal });
    counted.put(intent, ordinal);
  };
  return {
    find: (id) => rows.get(id)?.intent,
    async transact(alsoLoad, decide) {
      const [draft, subject] = [counted.draft(), rows.get(alsoLoad)];
      if (subject && !counted.find(alsoLoad)) draft.put(subject.intent, subject.ordinal);
      const update = decide(draft, ++now);
      for (const intent of update.changed) save(intent);
      return update;
    },
  };
}

/** Like `team`, a move at a time. `onPlayed` hears of each move and its answer. */
export function teamOn(store, player, onPlayed = () => {}) {
  const latest = new Map();
  let commands = 0;
  const find = async (id) => (await store.intents({ countedOnly: false })).find((intent) => intent.id === id);
  const ask = (id) => play("submit", latest.get(id));

  async function play(move, given) {
    const params = moveSchemas[move].params.parse(typeof given === "string" ? { intent: given } : given);
    const played = playMove(store, player, move, params).then(({ result }) => result);
    onPlayed(move, params, await played.catch(({ message }) => message));
    return played;
  }

  async function change(id, edits = [], call = `command ${++commands}`) {
    const onPlan =
      (await play("standing", { intent: id, revision: latest.get(id).revision })) ?? (await ask(id));
    if (onPlan.verdict !== "continue") return onPlan;
    const move = changeOf(latest.get(id), edits, call);
    const step = await play("change", move);
    return step.verdict ? step : play("change", { ...move, facts: compare(await find(id), edits, step) });
  }

  return {
    play,
    find,
    ask,
    change,
    hasAsked: (id) => latest.has(id),
    want(id, symbols, options) {
      latest.set(id, submissionOf(id, symbols, latest.get(id), options));
      return ask(id);
    },
    edit: (id, symbols) => change(id, [editOf(symbols)], symbols),
    report: async (id) => play("report", { intent: id, ...reportOf(await find(id)) }),
    end: async (id, ending = "finished") => play("end", { intent: id, ...endingOf(await find(id), ending) }),
    active: async () =>
      (await store.intents({ countedOnly: true }))
        .filter(({ state }) => state === "active")
        .map(({ id }) => id)
        .join(""),
    symbolsOf: async (id) => (await find(id)).claims.map(({ symbol }) => symbol).join(""),
  };
}

export function submissionOf(id, symbols, earlier, { session = id, mayWait = true, worktree = "/w" } = {}) {
  const settings = { baseBranch: null, waitsForMerge: false, syncs: false, subagent: null };
  const owner = { pid: 1, started: "" };
  return {
    claimant: { id, session, agent: "test", worktree, branch: "topic", owner, ...settings },
    revision: (earlier?.revision ?? 0) + 1,
    plan: { summary: `${id} wants ${symbols}`, steps: [] },
    mayWait,
    facts: { claims: claimsTo(symbols), gists: [], alreadyHas: [] },
  };
}

function editOf(symbols) {
  return { worktree: "/w", path: "a.js", before: "/", after: `/${symbols}`, overwrites: false };
}

function changeOf({ claimant: { id }, revision, mayWait }, edits, call) {
  const change = {
    call: `${id} ${call}`,
    edits: edits.map((edit) => ({ ...edit, claims: traced(edit).claims })),
    discards: [],
    unseenIn: [],
  };
  return { intent: id, revision, mayWait, change, renamed: [], facts: null };
}

function compare(author, edits, { rivals, stamp }) {
  const findings = rivals
    .filter(({ against }) => against !== "unmerged")
    .map(({ other, against, ...work }) => {
      const theirs = { ...work, worktree: other.worktree, edits: work.edits.map(traced) };
      const overlaps = edits.flatMap((edit) => findEditOverlaps(traced(edit), claimsOf(author), theirs));
      return { intent: other.id, against, overlaps };
    });
  return { claims: edits.flatMap((edit) => traced(edit).claims), findings, stamp };
}

/** Its allowed edits have been made. */
function reportOf({ pending }) {
  const writes = pending.flatMap(({ edits }) =>
    edits.map((edit) => ({ ...traced(edit), kind: "announced" })),
  );
  return { writes, over: pending.map(({ call }) => call), branch: "topic" };
}

function endingOf(intent, ending) {
  const work = {
    worktree: "/w",
    branch: "topic",
    fork: "",
    files: ["a.js"],
    marks: [[]],
    hasLandedPart: false,
  };
  return { ending, why: "done", unmerged: intent?.footprints.length ? [work] : [] };
}
