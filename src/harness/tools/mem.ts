// `mem pin` and `mem search`. What follows them is read as prose, so a stray apostrophe does no harm.
import { hitLine } from "../../memory/hit-line.ts";
import { type NoteStore, PROJECT_SCOPE } from "../../memory/sqlite/note-store.ts";
import { unquoted } from "../loop/words.ts";
import { type CommandInput, type Tool, UsageError } from "./tool.ts";

const MOST_HITS = 8;
const OUTPUT_LENGTH = 3000;
const QUOTED = String.raw`"(?:[^"\\]|\\.)*"|'[^']*'`;
const WHOLLY_QUOTED = new RegExp(`^(?:${QUOTED})$`, "s");
/** `KEY VALUE`, `KEY=VALUE` or `KEY: VALUE`. */
const KEY_AND_VALUE = new RegExp(String.raw`^(${QUOTED}|[^\s=]+?)(?:\s*=|:?(?=\s|$))(.*)$`, "s");
/** The flag, at either end. In the middle of a value it is part of that value, as in `tsc --project app`. */
const PROJECT_FLAG = /^--project(?:\s|$)|\s--project$/;

interface Memory {
  notes: NoteStore;
  sessionId: string;
}

export function memTool(memory: Memory): Tool {
  return {
    name: "mem",
    usage: "mem pin [--project] KEY VALUE | mem search [--project] WORDS",
    help:
      "mem pin KEY VALUE keeps a fact for this session; mem pin --project KEY VALUE, for every session.\n" +
      "mem search WORDS searches pins and this session's outputs; mem search --project WORDS, every session's.",
    isRecall: true,
    prepare(action) {
      const perform = parse(memory, action);
      return { effect: { kind: "none" }, run: async () => ({ output: perform() }) };
    },
  };
}

function parse(memory: Memory, { rest, stdin = "" }: CommandInput): () => string {
  const whole = withoutFlag(rest);
  const [verb = ""] = whole.text.split(/\s/, 1);
  const operands = withoutFlag(whole.text.slice(verb.length));
  const project = whole.project || operands.project;
  if (verb === "search") {
    const words = operands.text || stdin.trim();
    if (!words) throw new UsageError("mem search needs some words");
    return () => search(memory, words, project);
  }
  if (verb !== "pin") throw new UsageError("mem needs pin or search");
  const [, key = "", afterKey = ""] = KEY_AND_VALUE.exec(operands.text || stdin.trim()) ?? [];
  const inline = withoutFlag(afterKey);
  const value = withoutOuterQuotes(inline.text) || (operands.text && stdin.trim());
  if (!key || !value) throw new UsageError("mem pin needs a key and a value");
  if (key.startsWith("--")) throw new UsageError("mem pin has no option but --project");
  return () => pin(memory, withoutOuterQuotes(key), value, project || inline.project);
}

function pin({ notes, sessionId }: Memory, key: string, value: string, project: boolean): string {
  const stored = notes.pin(project ? PROJECT_SCOPE : sessionId, key, value);
  const caveat = stored.value === value.trim() ? "" : " A secret in it was not kept.";
  return `Pinned ${stored.key} for ${project ? "the project" : "this session"}.${caveat}`;
}

function search({ notes, sessionId }: Memory, words: string, project: boolean): string {
  const lines = notes.search(words, { sessionId, project, limit: MOST_HITS }).map(hitLine);
  if (lines.length === 0)
    return project ? "No matches." : "No matches. --project searches other sessions too.";
  while (lines.length > 1 && lines.join("\n").length > OUTPUT_LENGTH) lines.pop();
  return lines.join("\n");
}

function withoutFlag(written: string): { text: string; project: boolean } {
  const text = written.trim();
  return { text: text.replace(PROJECT_FLAG, "").trim(), project: PROJECT_FLAG.test(text) };
}

/** Quotes around only part of the text belong to it, as in `vitest -t "signs in"`. */
function withoutOuterQuotes(text: string): string {
  return WHOLLY_QUOTED.test(text) ? unquoted(text) : text;
}
