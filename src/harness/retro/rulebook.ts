// Where a session's rules are kept: in its skill's file, or else in project memory.
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { messageOf, TetherError } from "../../core/errors.ts";
import { ruleKey } from "../../memory/recall/rule-key.ts";
import { type NoteStore, type Pin, PROJECT_SCOPE } from "../../memory/sqlite/note-store.ts";
import { tryProcessLock } from "../../store/process-lock.ts";
import type { SessionRecord } from "../../store/record.ts";
import { encodingOf, readTextFile } from "../../system/files.ts";
import { pathWithin, runtimeFolder } from "../../system/paths.ts";
import type { Records } from "../records.ts";
import { runSpecSchema } from "../spec.ts";
import { replaceFile } from "../tools/edit/disk.ts";
import { insertionOf, rulesIn, statementsIn } from "./learned-rules.ts";
import { normalFormOf } from "./rules.ts";

const LOCK_POLL_MS = 20;
const LOCK_TIMEOUT_MS = 30_000;

/** A rulebook as it was when it was opened. */
export interface Rulebook {
  /** The skill's file, or null for project memory. */
  path: string | null;
  /** The rules to show the model, the oldest first. */
  rules: string[];
  /** All that a new rule must not repeat. */
  statements: string[];
  preview(rules: string[]): { diff: string; pins: Pin[] };
  add(rules: string[]): void;
}

export function openRulebook({ notes, workspace }: Records, session: SessionRecord): Rulebook {
  const skill = session.kind === "run" ? runSpecSchema.parse(session.spec).skill : null;
  if (skill?.path === undefined) return memoryRulebook(notes, skill?.instructions ?? "");
  const path = resolve(session.cwd, skill.path);
  // A worktree is often removed once its work is merged, and its skills live on in this one.
  const here = resolve(workspace.worktree, relative(session.worktree, path));
  const found = [path, ...(existsSync(session.worktree) ? [] : [here])].find(
    (each) => readTextFile(each) !== undefined,
  );
  if (found) return skillRulebook(found, workspace.worktree);
  throw new TetherError(
    `the file of the skill "${skill.name}" is gone: ${path}. Put it back, and run this again.`,
  );
}

/** Runs `work` under one lock for all of a user's repositories, as they share the skills in the config folder. */
export async function withRulebooksLocked<T>(work: () => T): Promise<T> {
  const deadline = performance.now() + LOCK_TIMEOUT_MS;
  while (performance.now() < deadline) {
    const lock = tryProcessLock(join(runtimeFolder(), "retro.lock"));
    try {
      if (lock) return work();
    } finally {
      lock?.release();
    }
    await sleep(LOCK_POLL_MS);
  }
  throw new TetherError(
    "another `tether retro` is adding rules and has not finished. End it, and run this again.",
  );
}

function memoryRulebook(notes: NoteStore, instructions: string): Rulebook {
  const pinned = notes.pins(PROJECT_SCOPE).map(({ value }) => value);
  const pinsFor = (rules: string[]): Pin[] =>
    rules.map((value) => ({ key: ruleKey(normalFormOf(value)), value }));
  return {
    path: null,
    rules: [...rulesIn(instructions), ...pinned],
    statements: [...statementsIn(instructions), ...pinned],
    preview: (rules) => ({ diff: "", pins: pinsFor(rules) }),
    add(rules) {
      for (const { key, value } of pinsFor(rules)) notes.pin(PROJECT_SCOPE, key, value);
    },
  };
}

function skillRulebook(path: string, worktree: string): Rulebook {
  const file = realpathSync(path);
  const bytes = readFileSync(file);
  const encoding = encodingOf(bytes);
  // The BOM stays in the text, so that valid text is written back as the same bytes.
  const before = new TextDecoder(encoding, { ignoreBOM: true }).decode(bytes);
  const withRules = (rules: string[]): string => {
    const { at, text } = insertionOf(before, rules);
    return `${before.slice(0, at)}${text}${before.slice(at)}`;
  };
  const name = pathWithin(worktree, file) ?? basename(file);
  const diffOf = (after: string): string =>
    createTwoFilesPatch(`a/${name}`, `b/${name}`, before, after, undefined, undefined, {
      context: 3,
      headerOptions: FILE_HEADERS_ONLY,
    });
  return {
    path,
    rules: rulesIn(before),
    statements: statementsIn(before),
    preview: (rules) => ({ diff: rules.length > 0 ? diffOf(withRules(rules)) : "", pins: [] }),
    add(rules) {
      try {
        replaceFile(file, encode(withRules(rules), encoding), path);
      } catch (error) {
        throw new TetherError(`${messageOf(error)} Make it writable, and run this again.`);
      }
    },
  };
}

function encode(text: string, encoding: ReturnType<typeof encodingOf>): Buffer {
  return encoding === "utf-16be" ? Buffer.from(text, "utf16le").swap16() : Buffer.from(text, encoding);
}
