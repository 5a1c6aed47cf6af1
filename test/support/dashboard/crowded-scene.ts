// A clone with more of everything than the page has room for. One run is real; the other sessions are only records.
import { SessionStore } from "../../../src/store/session-store.ts";
import { loadSqlite } from "../../../src/store/sqlite.ts";
import { FILES } from "../acting.ts";
import { act, scriptModel } from "../harness.ts";
import { joinMaster } from "./busy-scene.ts";

const numbers = (count) => Array.from({ length: count }, (_, index) => index + 1);
const STEPS = numbers(40).map((number) => `step${number}`);

export const CROWDED = {
  ...FILES,
  "lib/reply.js": "class Reply {\n  serialize() {}\n}\n",
  "lib/steps.js": STEPS.map((name) => `function ${name}() {}\n`).join(""),
  "web/menu.js": "function openMenu() {}\n",
  "tax.mjs": `import { equal } from "node:assert";
import test from "node:test";
for (let n = 1; n <= 60; n++) test(\`case \${n} rounds\`, () => equal(n === 25 ? 19.998 : 20, 20));
`,
};
export const LONG_COMMAND = `bash echo ${"a-long-argument ".repeat(30)}the-end > tax.txt`;
const LONG_AGO = new Date("2020-06-15T12:00:00Z");

export async function playCrowdedScene(sandbox) {
  await sandbox.json(["mem", "pin", "a:b/c?d#e", "Tax is in whole cents"]);
  addOldSessions(sandbox);
  const model = await scriptModel(sandbox, [act(LONG_COMMAND), act("done"), act("done --ask Round up?")]);
  await sandbox.tether(["run", "--verify", "node --test-reporter=tap tax.mjs", "Round tax to cents"]);

  const { master, submit } = await joinMaster(sandbox);
  const signIn = { changes: ["src/auth.js#signIn"] };
  const ids = {};
  for (const name of ["Holder", "First", "Second", "Third", "Fourth", "Fifth"])
    ids[name] = await submit(name, signIn);
  ids.Folder = await submit("Folder", { removes: ["web"] }, { agent: "codex", branch: "no-web" });
  ids.Many = await submit("Many", { changes: STEPS.map((name) => `lib/steps.js#${name}`) });
  ids.Method = await submit("Method", { changes: ["lib/reply.js#serialize"] });
  return { master, submit, ids, model };
}

/** Thirty sessions of years ago. The oldest ran 35 gates, and passed all but the first. */
function addOldSessions(sandbox) {
  const database = new (loadSqlite())(`${sandbox.stateFolder}/tether.db`);
  const sessions = new SessionStore(database);
  const [ids, at] = [numbers(30).map(() => crypto.randomUUID()), LONG_AGO.getTime()];
  sessions.atomically(() => {
    for (const [index, id] of ids.entries())
      sessions.addImported({ id, agent: "codex", goal: `Old task ${index}`, createdAt: at, completed: true });
    for (const step of numbers(35)) {
      const result = {
        command: `check ${step}`,
        outcome: step > 1 ? "passed" : "failed",
        exitCode: 0,
        output: "said",
      };
      sessions.turns.addEvidence(ids[0], { ...result, step, tree: null, at: at + step, durationMs: 1 });
    }
  });
  database.close();
}
