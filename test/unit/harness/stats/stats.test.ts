import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { commandGroupOf } from "../../../../src/harness/stats/command-group.ts";
import { gatherStats } from "../../../../src/harness/stats/stats.ts";
import { migrate, openDatabase } from "../../../../src/store/database.ts";
import { SESSION_STATES } from "../../../../src/store/record.ts";
import { SessionStore } from "../../../../src/store/session-store.ts";
import { loadSqlite } from "../../../../src/store/sqlite.ts";
import { ownIdentity } from "../../../../src/system/processes.ts";
import { newSandbox } from "../../../support/acting.ts";
import { chosenRuns, KINDS, naiveModels } from "../../../support/naive-stats.ts";
import { PROJECT } from "../../../support/sandbox.mjs";

const NOW = 1_000_000;
const MODELS = ["a", "A", "a%", "o'brien/7b"];
const SKILLS = ["review", "review_"];
const ENDINGS = {
  continue: "active",
  allow: "active",
  replan: "active",
  refuse: "closed",
  cancel: "unmerged",
  release: "abandoned",
};
/** What may be logged of an intent while it stays held. */
const MEANWHILE = { hold: "held", submit: "pending", stop: "held", merge: "held" };

const statsOf = (database, filter, now) =>
  gatherStats({ database, sessions: new SessionStore(database) }, filter, now);

const anyTurn = fc.record({
  event_type: fc.constantFrom("ok", "completed", ...KINDS),
  tool_cmd: fc.option(fc.nat(12).map((number) => `tool${number}`)),
  input_tokens: fc.nat(2_000_000_000),
  output_tokens: fc.nat(9000),
});
const anyHold = fc.record({
  meanwhile: fc.array(fc.constantFrom(...Object.keys(MEANWHILE)), { maxLength: 3 }),
  ending: fc.constantFrom(...Object.keys(ENDINGS)),
});
const anySession = fc.record({
  kind: fc.constantFrom("run", "stage", "pipeline", "wrap"),
  state: fc.constantFrom(...SESSION_STATES),
  model: fc.option(fc.constantFrom(...MODELS)),
  skill: fc.option(fc.constantFrom(...SKILLS), { freq: 2 }),
  turns: fc.array(anyTurn, { maxLength: 8 }),
  holds: fc.array(anyHold, { maxLength: 3 }),
  staysHeld: fc.boolean(),
});
const anyFilter = fc.record(
  {
    model: fc.constantFrom(...MODELS),
    skill: fc.constantFrom(...SKILLS),
    limit: fc.integer({ min: 1, max: 8 }),
  },
  { requiredKeys: [] },
);

test("any record under any filter gives the figures of a naive count", () => {
  const property = fc.property(
    fc.array(anySession, { maxLength: 20, size: "max" }),
    anyFilter,
    (wanted, filter) => {
      const { database, sessions, turns, holds } = build(wanted);
      const stats = statsOf(database, filter, NOW);
      database.close();
      expect(stats.models).toEqual(naiveModels(sessions, turns, filter));

      const runs = chosenRuns(sessions, filter);
      const commands = turns
        .filter(
          (turn) =>
            KINDS.includes(turn.event_type) && turn.tool_cmd && runs.some(({ id }) => id === turn.session_id),
        )
        .map((turn) => turn.tool_cmd);
      const counts = [...new Set(commands)]
        .sort()
        .map((name) => [name, commands.filter((each) => each === name).length]);
      expect(stats.commands.map(({ command, count }) => [command, count])).toEqual(
        counts.sort((a, b) => b[1] - a[1]).slice(0, 10),
      );

      const isFiltered = Object.keys(filter).length > 0;
      const counted = holds.filter(
        ({ owner }) => !isFiltered || runs.some(({ id, rootId }) => (rootId ?? id) === owner),
      );
      expect(stats.coordination).toEqual({
        holds: counted.length,
        still_held: counted.filter(({ ending }) => !ending).length,
        held_ms: counted.reduce((sum, { lasted }) => sum + lasted, 0),
        overridden: counted.filter(({ ending }) => ending === "allow").length,
      });
    },
  );
  fc.assert(property, { seed: 6, numRuns: 200 });
});

test("the released database has one hold that ended and one that lasts", () => {
  const [firstMs, secondSince] = [659, 1798232730428];
  const path = newSandbox({ git: false }).path("tether.db");
  new (loadSqlite())(path)
    .unsafeMode(true)
    .exec(readFileSync(`${PROJECT}/fixtures/database/format-4.sql`, "utf8"))
    // A limit counts only the holds of the sessions that it selects.
    .exec("DELETE FROM sessions")
    .close();
  const database = openDatabase(path);
  onTestFinished(() => database.close());
  const heldAt = (now, filter = {}) => statsOf(database, filter, now).coordination;
  expect(heldAt(secondSince + 5000)).toEqual({
    holds: 2,
    still_held: 1,
    held_ms: firstMs + 5000,
    overridden: 0,
  });
  expect(heldAt(secondSince - 5000).held_ms).toBe(firstMs);
  expect(heldAt(secondSince, { limit: 5 }).holds).toBe(0);
});

test.each([
  ["bash npm test -- a.test.ts", "bash npm test"],
  ["bash npm run build:web 2>&1 | tail", "bash npm run build:web"],
  ["bash npm test 2>&1", "bash npm test"],
  ["bash cd 'my app' && CI=1 A=\"b c\" timeout 60 npx vitest run a.ts", "bash npx vitest"],
  ["bash # Try again\nset -e\npython3 -m pytest tests/a.py", "bash python3 -m pytest"],
  ["bash -c 'cargo build --release'", "bash cargo build"],
  ["bash (cd app; make)", "bash make"],
  ["bash node -e 'throw 1'", "bash node"],
  ["bash cat missing.txt", "bash cat"],
  ["bash ./scripts/check.sh all", "bash ./scripts/check.sh"],
  ["bash cd nowhere", "bash cd"],
  ["bash", "bash"],
  ["edit replace src/a.ts old new", "edit replace"],
  ["edit src/a.ts", "edit"],
  ["mem search tokens", "mem search"],
  ["Grep token", "Grep"],
  ["done It works", "done"],
  [" ", ""],
])("%j is counted under %j", (command, group) => {
  expect(commandGroupOf(command)).toBe(group);
});

/** Writes the record, and returns what went into it. */
function build(wanted) {
  const database = new (loadSqlite())(":memory:");
  migrate(database);
  const store = new SessionStore(database);
  const insert = (table, row) =>
    database
      .prepare(`INSERT INTO ${table} (${Object.keys(row)}) VALUES (${Object.keys(row).fill("?")})`)
      .run(Object.values(row));
  const [sessions, turns, holds] = [[], [], []];
  for (const [index, { kind, state, model, skill, ...rest }] of wanted.entries()) {
    const id = `id-${(index * 7) % 23}`;
    const rootId = (kind === "stage" && sessions.findLast((each) => each.kind === "pipeline")?.id) || null;
    const session = { id, kind: kind === "stage" ? "run" : kind, state, model, skill, rootId };
    store.create({ ...session, agent: "", goal: "", worktree: "", cwd: "", owner: ownIdentity() });
    sessions.push(session);
    turns.push(...rest.turns.map((turn, step) => ({ ...turn, session_id: id, step })));
    if (!rootId) holds.push(...logHolds(insert, session, rest));
  }
  for (const turn of turns) insert("turns", turn);
  return { database, sessions, turns, holds };
}

function logHolds(insert, { id, kind }, { holds, staysHeld }) {
  // A run's intent has the run's id, and names a wrapped agent's session if that started it.
  const [intent, session] = kind === "wrap" ? [`intent-${id}`, id] : [id, "id-0"];
  insert("intents", {
    id: intent,
    state: "",
    summary: "",
    created_at: 0,
    record: JSON.stringify({ session }),
  });
  let at = 0;
  const log = (event, state) => {
    at += 7;
    insert("log", { at, intent, event, state, actor: "", message: "", detail: "{}", hash: "" });
    return at;
  };
  log("submit", "pending");
  log("refuse", "abandoned");
  return holds.map(({ meanwhile, ending }, index) => {
    const since = log("hold", "held");
    for (const event of meanwhile) log(event, MEANWHILE[event]);
    if (staysHeld && index === holds.length - 1) return { owner: id, lasted: NOW - since };
    return { owner: id, ending, lasted: log(ending, ENDINGS[ending]) - since };
  });
}
