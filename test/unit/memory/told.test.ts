// What a later prompt is told of a conversation's work, through the real journal and in a real repository.
import { rmSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { endSession } from "../../../src/harness/records.ts";
import { exportArchive } from "../../../src/memory/control/export.ts";
import { forget } from "../../../src/memory/control/forget.ts";
import { importArchive } from "../../../src/memory/control/import.ts";
import { EventStore } from "../../../src/memory/sqlite/event-store.ts";
import { ItemStore } from "../../../src/memory/sqlite/item-store.ts";
import { MemoryStore } from "../../../src/memory/sqlite/memory-store.ts";
import { ThreadStore } from "../../../src/memory/sqlite/thread-store.ts";
import { observe } from "../../../src/memory/synthesis/observe.ts";
import { undoingOf } from "../../../src/memory/threads/rounds.ts";
import { isAboutThread } from "../../../src/memory/threads/subject.ts";
import { withCheckpoint } from "../../../src/memory/threads/thread.ts";
import { Journal } from "../../../src/session/journal/journal.ts";
import { SessionStore } from "../../../src/store/session-store.ts";
import { writtenFiles } from "../../../src/system/fingerprint.ts";
import { currentBranch } from "../../../src/system/git/head.ts";
import { openRecall, whyNot } from "../../support/recall.ts";
import { aThread } from "../../support/threads.ts";

const LAX = "listen(port);\n";
const STRICT = "if (port !== 0) listen(port);\n";
const REJECT = {
  prompt: "Reject port 0 with a clear error",
  plan: { summary: "Reject port 0", steps: ["Check the port before listening"] },
  writes: { "port.js": STRICT },
  reply: "Port 0 is now rejected by a guard in the listener.",
};
const UNDO = { prompt: "nein, zurück", writes: { "port.js": LAX }, reply: "Erledigt." };
const TYPO = {
  prompt: "fix the typo in the README",
  plan: { summary: "Fix the README's typo", steps: [] },
  writes: { "README.md": "receive\n" },
  reply: "Changed recieve to receive in the introduction.",
};

async function openScene() {
  const recall = await openRecall({ files: { "port.js": LAX, "README.md": "recieve\n" } });
  const { sandbox, workspace, database } = recall;
  const { worktree } = workspace;
  sandbox.git("switch", "-qc", "ports");
  const start = (conversation = crypto.randomUUID()) => {
    const settings = { contextTokens: 1500, synthesis: { mode: "off" } };
    const log = { warn: ({ err }) => expect.soft(err).toBeUndefined() };
    const id = crypto.randomUUID();
    const journal = new Journal({
      workspace,
      id,
      agent: "a",
      cwd: worktree,
      settings,
      takesPrompts: true,
      log,
    });
    const { memory } = journal;
    journal.begin();
    return {
      id,
      /** Plays one turn, and returns the notes that went with its prompt. */
      async turn({ prompt, plan, writes = {}, reply = "Done." }) {
        journal.record({ at: Date.now(), kind: "prompt", text: prompt });
        memory.movesOn(prompt);
        memory.hear(prompt, conversation);
        const notes = await memory.recall(prompt);
        if (plan) memory.accept([plan], { intentId: "i", branch: await currentBranch(worktree), worktree });
        for (const [path, content] of [writes].flat().flatMap(Object.entries)) {
          const [file, old] = [sandbox.path(path), sandbox.read(path)];
          const before = old === undefined ? null : sandbox.write(`${sandbox.root}/draft`, old);
          if (content === null) rmSync(file);
          else sandbox.write(path, content);
          memory.wrote(
            "i",
            writtenFiles([{ worktree, path, before, after: content === null ? null : file }]),
          );
        }
        if (reply !== null) journal.turnEnded(reply);
        await memory.caughtUp();
        return notes;
      },
      clear() {
        memory.leaveConversation();
        journal.record({ at: Date.now(), kind: "conversationLeft" });
        conversation = crypto.randomUUID();
      },
      end: () => journal.end({ state: "COMPLETED", text: "" }),
    };
  };
  const play = async (...turns) => {
    const session = start();
    for (const turn of turns) await session.turn(turn);
    session.end();
    return session;
  };
  const told = async (prompt) => (await recall.ask(prompt)).text;
  return { ...recall, start, play, told, threads: new ThreadStore(database) };
}

test("a request that was taken back goes with no later prompt, before or after /clear", async () => {
  const { start, told, ask, threads } = await openScene();
  const session = start();
  await session.turn(REJECT);
  await session.turn(UNDO);
  session.clear();
  expect(await session.turn({ prompt: TYPO.prompt })).toBe("");
  session.end();
  for (const prompt of ["continue", "Is port 0 rejected by the listener?"])
    expect(await told(prompt)).toBe("");
  expect(whyNot(await ask("continue"), threads.list()[0].id)).toBe("Its changes have been undone.");
});

test("work that the user takes away with git is not told as done, until it is back", async () => {
  const { play, told, sandbox } = await openScene();
  await play(REJECT, { prompt: "Is that all?", reply: "Yes: the listener refuses port 0 outright." });
  const related = "Reject port 0 in the listener";
  expect(await told(related)).toContain("refuses port 0 outright");
  sandbox.git("stash", "-q");
  expect(await told(related)).toBe("");
  sandbox.git("stash", "pop", "-q");
  sandbox.git("commit", "-qam", "Reject port 0");
  sandbox.git("switch", "-q", "main");
  expect(await told(related), "another branch has undone nothing").toContain("objective: Reject port 0");
  sandbox.git("switch", "-q", "ports");
  sandbox.git("revert", "--no-edit", "HEAD");
  expect(await told(related)).toBe("");
});

test("after an undoing, the thread is about what was done next, even in the same file", async () => {
  const { play, told } = await openScene();
  const warn = { prompt: "Log a warning", plan: { summary: "Warn of odd ports", steps: [] } };
  await play({ ...REJECT, reply: null }, UNDO, { ...warn, writes: { "port.js": `warn(); ${LAX}` } });
  const text = await told("continue");
  expect(text).toContain("objective: Warn of odd ports");
  expect(text).not.toMatch(/reject|zurück|Check the port/i);
});

const GUARD = 'if (port === 0) throw new RangeError("bad port");\n';
test.each([
  ["put back, then changed", [{ "port.js": LAX }, { "port.js": GUARD.replace("=== 0", "< 0") + LAX }], true],
  ["put back and changed in one write", { "port.js": `console.log(port);\r\n  ${LAX}` }, true],
  ["only added to", { "port.js": `${GUARD}${LAX}log();\n` }, false],
  ["reworded", { "port.js": GUARD.replaceAll('"', "'") + LAX }, false],
  ["moved to another file", { "port.js": `check(port);\n${LAX}`, "check.js": `\t${GUARD}` }, false],
  ["stashed and popped", [{ "port.js": LAX }, { "port.js": `${GUARD}${LAX}log();\n` }], false],
])("whether work is undone when one later turn has it %s", async (_name, writes, isUndone) => {
  const { play, told } = await openScene();
  const next = { prompt: "Now think again", plan: { summary: "Tidy the listener", steps: [] }, writes };
  await play({ ...REJECT, writes: { "port.js": GUARD + LAX } }, next);
  const text = await told("continue");
  expect(text).toContain("Tidy the listener");
  expect(text.includes("Reject port 0")).toBe(!isUndone);
});

test("what synthesis drew from undone work is not told, unless the user has put it in their own words", async () => {
  const { play, told, database, sandbox, workspace } = await openScene();
  const { id } = await play(REJECT, { ...TYPO, prompt: "Also fix the typo in the README" });
  const replies = new EventStore(database).of(id).filter(({ body }) => body.type === "reply");
  const observations = [
    {
      kind: "decision",
      title: "Ephemeral ports",
      text: "Ephemeral binding is forbidden, for the firewall's sake.",
    },
    { kind: "fact", title: "Spelling", text: "The introduction follows Oxford spelling throughout." },
  ].map((each, index) => ({ ...each, files: [], traces: [`t${index + 1}`] }));
  const provider = { ask: async () => ({ text: JSON.stringify({ observations }) }) };
  const session = { id, goal: "", worktree: workspace.worktree };
  const synthesis = { database, session, provider, commit: (write) => write(), basisOf: () => null };
  await observe(
    synthesis,
    replies.map((event) => ({ event, text: "" })),
    { throughSeq: 0, chunks: 0 },
  );
  const prompts = ["continue", "New task: why is ephemeral binding forbidden by the firewall?"];

  for (const prompt of prompts) expect(await told(prompt)).toContain("binding is forbidden");
  sandbox.git("restore", "port.js");
  for (const prompt of prompts) expect(await told(prompt)).not.toContain("binding is forbidden");
  expect(await told("Does the introduction follow Oxford spelling?")).toContain("spelling throughout");

  const memories = new MemoryStore(database);
  const { id: ref } = new ItemStore(database).list().find(({ title }) => title === "Ephemeral ports");
  memories.save({ ...memories.find(ref), corrected: true });
  expect(await told(prompts[1])).toContain("binding is forbidden");
});

test("only the part that was taken back is left out", async () => {
  const { play, told } = await openScene();
  const extra = { prompt: "Also ship a metrics counter", reply: "A metrics counter now tallies refusals." };
  await play(
    REJECT,
    { ...extra, writes: { "metrics.js": "n++" } },
    { ...UNDO, writes: { "metrics.js": null } },
  );
  const text = await told("continue");
  expect(text).toMatch(/objective: Reject port 0.*now rejected/s);
  expect(text).not.toContain("metrics");
});

test("a write is undone exactly when leaving it out still leads to the file as it is", () => {
  const property = fc.property(fc.array(fc.constantFrom("a", "b", "c", "d"), { minLength: 2 }), (states) => {
    const rounds = states
      .slice(0, -1)
      .map((was) => ({ said: [], files: [{ path: "f", was, became: null }] }));
    const { restored } = undoingOf(aThread({ rounds }), () => states.at(-1));
    expect(restored).toEqual(states[0] === states.at(-1) ? ["f"] : []);
  });
  fc.assert(property, { seed: 1 });
});

test.each([
  ["fix the typo in the README", false],
  ["Fix typo", false],
  ["bump the version", false],
  ["How do I centre a div?", false],
  ["Finish the logo", false],
  ["Add a dark theme to the settings page, on any port of call", false],
  ["", true],
  ["Where are we?", true],
  ["what's left?", true],
  ["Continue, and use tabs", true],
  ["weiter", true],
  ["继续", true],
  ["add tests for it", true],
  ["Negative ports too", true],
  ["tidy up listener.js", true],
])("%j is about rejecting port 0: %s", (prompt, expected) => {
  const thread = aThread({ objective: "Reject port 0", files: ["src/listener.js", "README.md"] });
  expect(isAboutThread(prompt, thread)).toBe(expected);
});

test("each request has its own summary, which is exported and forgotten like any other", async () => {
  const { play, told, database } = await openScene();
  const question = {
    prompt: "Which hashing do passwords use?",
    reply: "Passwords use scrypt, with a random salt.",
  };
  const asksBack = { ...TYPO, writes: {}, reply: "British or American?" };
  const { id } = await play(question, asksBack, { ...TYPO, prompt: "British", plan: undefined });
  const summaries = (from) =>
    new ItemStore(from)
      .list({ kind: "summary" })
      .map(({ title, text }) => [title, text])
      .sort();
  const expected = [question, TYPO].map(({ prompt, reply }) => [prompt, reply]);
  expect(summaries(database)).toEqual(expected);
  const text = await told("Change the hashing of passwords");
  expect(text).toContain("scrypt");
  expect(text).not.toContain("recieve");

  const other = await openRecall();
  importArchive(other.database, exportArchive(database), { asIs: false });
  expect(summaries(other.database)).toEqual(expected);
  forget(database, { items: [], sessions: [id] });
  expect(summaries(database)).toEqual([]);
});

test("a run that is sent another request keeps its first summary", async () => {
  const { database, notes, session } = await openRecall();
  const run = { id: "run", kind: "run", goal: "Which hashing do passwords use?" };
  const records = { database, notes, sessions: new SessionStore(database) };
  session(run.id);
  const exchanges = [
    [run.goal, "Scrypt."],
    [TYPO.prompt, TYPO.reply],
  ];
  for (const [prompt, text] of exchanges) {
    for (const body of [
      { type: "prompt", text: prompt },
      { type: "reply", text },
    ])
      new EventStore(database).add({ sessionId: run.id, at: 1, body });
    endSession(records, run, { state: "COMPLETED", text });
  }
  expect(new ItemStore(database).summariesOf(run.id).map(({ title, text }) => [title, text])).toEqual(
    exchanges,
  );
});

test("a conversation, even a resumed one, is told only what others have added to its thread", async () => {
  const { start, threads } = await openScene();
  const first = start("one conversation");
  await first.turn(REJECT);
  expect(await first.turn({ prompt: "Reject negative ports too" })).toBe("");
  const note = { note: "Port 65536 needs care", commit: null, tree: null };
  threads.update(threads.list()[0].id, (thread) => withCheckpoint(thread, note, { now: Date.now() }));
  const news = await first.turn({ prompt: "Go on" });
  expect(news).toContain(note.note);
  expect(news).not.toMatch(/reject/i);
  first.end();

  const resumed = start("one conversation");
  expect(await resumed.turn({ prompt: "Is port 0 rejected by the listener?" })).toBe("");
  resumed.clear();
  expect(await resumed.turn({ prompt: "Go on" })).toContain("objective: Reject port 0");
  resumed.end();
});

test("a thread follows its branch through renames, and not the name to a new branch", async () => {
  const { play, told, thread, threads, sandbox } = await openScene();
  thread("other", "Bill in euros", { branch: "euros" });
  await play(REJECT);
  sandbox.git("commit", "-qam", "Reject port 0");
  sandbox.git("branch", "-m", "strict");
  sandbox.git("branch", "-m", "strict-ports");
  expect(await told("continue")).toContain("objective: Reject port 0");
  sandbox.git("switch", "-qc", "ports", "main");
  expect(await told("continue")).toBe("");
  await play({ prompt: "Hello" });
  expect(threads.list().map(({ branch }) => branch)).toEqual(["strict-ports", "euros"]);
});
