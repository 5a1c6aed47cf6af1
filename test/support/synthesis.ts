// Synthesis in the test's own process, on a real database, with the scripted provider in API mode.
import { onTestFinished } from "vitest";
import { EpisodeStore } from "../../src/memory/sqlite/episode-store.ts";
import { EventStore } from "../../src/memory/sqlite/event-store.ts";
import { MemoryStore } from "../../src/memory/sqlite/memory-store.ts";
import { synthesize } from "../../src/memory/synthesis/synthesize.ts";
import { openDatabase } from "../../src/store/database.ts";
import { SessionStore } from "../../src/store/session-store.ts";
import { ownIdentity } from "../../src/system/processes.ts";
import { newSandbox } from "./acting.ts";
import { liveIn, startProvider } from "./scripted-synthesis.ts";

export const prompt = (text) => ({ type: "prompt", text });
export const reply = (text) => ({ type: "reply", text });
export const tool = (cmd, rest = {}) => ({
  ...{ type: "tool", cmd, read: [], modified: [], failed: false, output: "" },
  ...rest,
});
export const EDIT = tool("edit replace src/auth.js", { modified: ["src/auth.js"] });
export const finding = (text, rest = {}) => ({ kind: "fact", title: "Title", text, traces: ["t1"], ...rest });

/** `script` is as for `startProvider`, and `config` the user's config.yaml. */
export async function newSynthesis(script = {}, config = "") {
  const sandbox = newSandbox();
  const provider = await startProvider(sandbox, script);
  sandbox.write(`${sandbox.home}/.config/tether/config.yaml`, config);
  liveIn({ ...sandbox.env, ...provider.env });
  const database = openDatabase(`${sandbox.root}/tether.db`);
  onTestFinished(() => void database.close());
  const [events, episodes] = [new EventStore(database), new EpisodeStore(database)];
  const store = new MemoryStore(database);

  let clock = 1;
  const add = (sessionId, bodies) =>
    database.transaction(() => bodies.map((body) => events.add({ sessionId, at: ++clock, body })))();

  /** A session of these events, to which these memories were shown. */
  function session(bodies, { shown = [], threadId = null } = {}) {
    const id = crypto.randomUUID();
    const place = { worktree: sandbox.repo, cwd: sandbox.repo, owner: ownIdentity() };
    new SessionStore(database).create({
      id,
      kind: "run",
      agent: "tether",
      state: "COMPLETED",
      goal: "",
      ...place,
    });
    episodes.open({ id, sessionId: id, threadId, prompt: "", startedAt: 0 });
    episodes.show(
      id,
      shown.map(({ id, text }) => ({ kind: "memory", ref: id, text })),
      0,
    );
    add(id, bodies);
    return id;
  }

  const commit = (write) => database.transaction(write).immediate();
  const run = (sessionId, options = {}) =>
    synthesize({
      database,
      sessionId,
      mode: "api",
      signal: new AbortController().signal,
      commit,
      ...options,
    });
  return {
    ...{ sandbox, provider, database, events, store, session, add, run, commit },
    memories: () => store.list({ layer: "memory" }),
    observations: () => store.list({ layer: "observation" }),
  };
}
