import { expect, test } from "vitest";
import { EpisodeStore } from "../../../../src/memory/sqlite/episode-store.ts";
import { ThreadStore } from "../../../../src/memory/sqlite/thread-store.ts";
import { chooseThread } from "../../../../src/memory/threads/choose.ts";
import { MINE, openNotes, THEIRS } from "../../../support/notes.ts";
import { aThread, HERE } from "../../../support/threads.ts";

const ELSEWHERE = { branch: "other", worktree: "/other" };
const BILLING = { objective: "Round invoice totals" };
const TYPO = { objective: "Fix the typo in the README" };
const EUROS = {
  objective: "Bill in euros",
  steps: [{ id: 1, text: "Round totals", origin: "plan", required: true, state: "open", verification: null }],
};
const FAILING = { failures: [{ text: "No", gate: "make", resolvedAt: null, sessionId: null, at: 1 }] };

/** Threads are named a, b, c in order. */
function repositoryWith(...threads) {
  const records = openNotes();
  const { database } = records;
  for (const [index, fields] of threads.entries())
    new ThreadStore(database).create(aThread({ id: "abc"[index].repeat(8), ...fields }));
  const choose = (chooser = {}) =>
    chooseThread(database, { ...HERE, prompt: "Go on", sessionId: MINE, ...chooser });
  const takeUp = (sessionId, name) =>
    new EpisodeStore(database).open({
      id: crypto.randomUUID(),
      sessionId,
      threadId: name.repeat(8),
      prompt: "",
      startedAt: 1,
    });
  return { ...records, choose, takeUp, chosen: (chooser) => choose(chooser).thread?.id[0] };
}

test.each([
  ["its own, before the branch's", [{}, ELSEWHERE], { ownThread: "bbbbbbbb" }, "b"],
  ["its own, though dormant", [{ state: "dormant" }], { ownThread: "aaaaaaaa" }, "a"],
  ["not its own, once dropped", [{ state: "dropped" }], { ownThread: "aaaaaaaa" }, undefined],
  ["the branch's", [ELSEWHERE, { worktree: "/moved" }], {}, "b"],
  ["the only active one", [ELSEWHERE, { state: "dormant" }, { state: "completed" }], {}, "a"],
  ["none of several elsewhere", [ELSEWHERE, ELSEWHERE], { prompt: "Expire sessions" }, undefined],
  ["of the branch's, the one in this worktree", [{ worktree: "/other" }, {}], {}, "b"],
  [
    "of the branch's, the one that the prompt names",
    [{}, BILLING],
    { prompt: "Finish the invoice rounding" },
    "b",
  ],
  ["of the branch's, the one whose id is given", [{}, {}], { prompt: "Go on with aaaaaaaa" }, "a"],
  ["of the branch's, the one whose step is named", [TYPO, EUROS], { prompt: "Round the euros" }, "b"],
  ["of the branch's, the one to finish, by one word", [TYPO, EUROS], { prompt: "Finish the rounding" }, "b"],
  ["of the branch's, the one left failing", [TYPO, FAILING], { prompt: "Fix the failure" }, "b"],
  ["of the branch's, none if two were left failing", [FAILING, FAILING], {}, undefined],
  [
    "of the branch's, none to finish something else",
    [TYPO, FAILING],
    { prompt: "Finish the logo" },
    undefined,
  ],
  ["of the branch's, none by one word", [{}, BILLING], { prompt: "Email an invoice" }, undefined],
  [
    "of the branch's, none if it names both",
    [{}, BILLING],
    { prompt: "Expire sessions, round totals" },
    undefined,
  ],
  [
    "of the branch's, the last resumed",
    [
      { createdAt: 1, resumedAt: 3 },
      { createdAt: 1, resumedAt: 2 },
    ],
    {},
    "a",
  ],
  ["of the branch's, none if one is newer than that", [{ createdAt: 1, resumedAt: 3 }, {}], {}, undefined],
  ["this worktree's, on a detached HEAD", [{ branch: null, worktree: "/other" }, {}], { branch: null }, "b"],
  ["not one that it has left", [{}], { passOver: ["aaaaaaaa"] }, undefined],
])("a session gets %s", (_, threads, chooser, expected) => {
  expect(repositoryWith(...threads).chosen(chooser)).toBe(expected);
});

test("another live session's thread is never chosen, and does not make another the only one", () => {
  const { choose, chosen, takeUp, sessions, database } = repositoryWith({}, ELSEWHERE);
  takeUp(THEIRS, "a");
  database.pragma("query_only = ON");
  expect(choose()).toEqual({
    why: "2 threads are active, and none that is free belongs to branch main, so none is guessed.",
    others: [
      { id: "bbbbbbbb", why: "It belongs to branch other." },
      { id: "aaaaaaaa", why: "Session bbbbbbbb is working on it." },
    ],
  });
  expect([chosen({ ownThread: "aaaaaaaa" }), chosen({ sessionId: THEIRS })]).toEqual([undefined, "a"]);
  database.pragma("query_only = OFF");

  sessions.handTo(THEIRS, { pid: process.pid, started: "long ago" }, "RUNNING");
  expect(chosen()).toBe("a");
  sessions.end(THEIRS, { state: "WAITING_INPUT", text: "Which?" });
  expect(chosen()).toBeUndefined();
  takeUp(THEIRS, "b");
  expect(chosen()).toBe("a");
});

test("a pipeline keeps its thread between stages, for its own stages alone", () => {
  const { chosen, takeUp, sessions } = repositoryWith({});
  for (const id of ["stage-1", "stage-2"]) sessions.create({ ...sessions.get(THEIRS), id, rootId: THEIRS });
  takeUp("stage-1", "a");
  sessions.end("stage-1", { state: "COMPLETED", text: "" });
  expect([chosen({ sessionId: "stage-2" }), chosen()]).toEqual(["a", undefined]);
});

test.each([
  ["failed", "b"],
  ["interrupted", "b"],
  ["completed", undefined],
])("after a last episode that %s, a bare continuation gets thread %s", (outcome, expected) => {
  const { chosen, takeUp, sessions, database } = repositoryWith(TYPO, EUROS);
  takeUp(THEIRS, "b");
  const episodes = new EpisodeStore(database);
  const [{ id }] = episodes.ofSession(THEIRS);
  episodes.close(id, { outcome, reason: "session ended", at: 2 }, { effect: "unknown", basis: null });
  sessions.end(THEIRS, { state: "COMPLETED", text: "" });
  expect(chosen({ prompt: "continue" })).toBe(expected);
});
