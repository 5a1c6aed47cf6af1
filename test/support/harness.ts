// Drives tether's own agent through the built command.
import { expect } from "vitest";
import { loadSqlite } from "../../src/store/sqlite.ts";
import { newSandbox } from "./acting.ts";
import { call } from "./scripted-model.mjs";

export const act = (cmd, stdin = undefined) => call("act", { cmd, stdin });

/** A scratch repository in which `tether run` talks to a model with these replies. */
export async function newHarness(replies, options = {}) {
  const sandbox = newSandbox(options);
  const model = await scriptModel(sandbox, replies);
  return { sandbox, model, run: (...args) => sandbox.tether(["run", ...args]) };
}

/** From now on, every provider in this sandbox is a model with these replies. */
export async function scriptModel(sandbox, replies) {
  const model = await sandbox.model(replies, [], { scriptsChores: true });
  Object.assign(sandbox.env, {
    TETHER_MODEL: "openai/scripted",
    OPENAI_BASE_URL: `${model.url}/v1`,
    ANTHROPIC_BASE_URL: model.url,
    GOOGLE_GEMINI_BASE_URL: model.url,
    OLLAMA_HOST: model.url,
  });
  return model;
}

/** Reads the database where a user of `sqlite3` would. */
export function query(sandbox, sql, ...parameters) {
  const database = new (loadSqlite())(sandbox.path(".tether/tether.db"), { readonly: true });
  try {
    return database.prepare(sql).all(...parameters);
  } finally {
    database.close();
  }
}

/** Waits until a wrapped agent has stopped while its background tasks run, and its last message is on record. */
export async function turnPauses(sandbox) {
  await expect.poll(() => query(sandbox, "SELECT 1 FROM notes WHERE kind = 'deliverable'")).toHaveLength(1);
}

export const events = (sandbox) =>
  query(sandbox, "SELECT event_type FROM turns ORDER BY rowid").map(({ event_type }) => event_type);

export const latestSession = async (sandbox) => (await sandbox.json(["list"]))[0];
