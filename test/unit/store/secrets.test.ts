import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { PROJECT_SCOPE } from "../../../src/memory/sqlite/note-store.ts";
import { logPath, openLogger } from "../../../src/system/logger.ts";
import { newSandbox } from "../../support/acting.ts";
import { MINE, openNotes } from "../../support/notes.ts";
import { madeUpSecrets } from "../../support/secrets.ts";

const SECRETS = madeUpSecrets();
/** The search index is in small letters. */
const foundIn = (path) => {
  const bytes = readFileSync(path, "latin1").toLowerCase();
  return SECRETS.filter(({ secret }) => bytes.includes(secret.slice(-8).toLowerCase()));
};

test("no secret reaches the database or its WAL", () => {
  const { path, sessions, notes } = openNotes();
  const numbers = {
    reply: 1,
    inputTokens: 1,
    outputTokens: 1,
    at: 1,
    durationMs: 1,
    exitCode: 1,
    tree: null,
  };
  sessions.atomically(() => {
    for (const [step, { text }] of SECRETS.entries()) {
      const texts = { toolCmd: text, toolStdin: text, output: text, text, thinking: text, replay: { text } };
      sessions.turns.add(MINE, { ...numbers, ...texts, step, eventType: "ok" });
      sessions.turns.tell(MINE, "prompt", text);
      sessions.turns.addEvidence(MINE, { ...numbers, step, command: text, output: text, outcome: "failed" });
      notes.pin(PROJECT_SCOPE, `pin ${step}`, text);
      notes.keep({ kind: "output", sessionId: MINE, step, key: text, text });
    }
  });
  expect(readFileSync(`${path}-wal`, "latin1")).toContain("postgres://app:[REDACTED]@db.example");
  expect([...foundIn(path), ...foundIn(`${path}-wal`)]).toEqual([]);
});

test("a pin's key can show that its value is a secret", () => {
  const { notes } = openNotes();
  expect(notes.pin(MINE, "db_password", "open-sesame")).toEqual({ key: "db_password", value: "[REDACTED]" });
  expect(notes.search("sesame", { project: true })).toEqual([]);
});

test("no secret reaches a log, whose lines stay JSON", () => {
  const clone = { stateFolder: newSandbox({ git: false }).repo };
  const log = openLogger(clone, "shim");
  for (const { text } of SECRETS) log.warn({ err: new Error(text), detail: { text } }, text);
  const lines = readFileSync(logPath(clone, "shim"), "utf8").trimEnd().split("\n");
  expect(lines.map((line) => JSON.parse(line).level)).toEqual(SECRETS.map(() => 40));
  expect(foundIn(logPath(clone, "shim"))).toEqual([]);
});
