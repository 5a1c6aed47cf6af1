// Reads what follows `agent spawn`. The goal is prose, so a stray apostrophe in it does no harm.
import { truncate, wordsOf } from "../../core/text.ts";
import { SANDBOX_MODES } from "../../system/sandbox/policy.ts";
import { unquoted } from "../loop/words.ts";
import { UsageError } from "../tools/tool.ts";
import { parseHosts } from "../tools/web/hosts.ts";
import type { SpawnRequest } from "./terms.ts";

type Options = Omit<SpawnRequest, "goal">;

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"|'[^']*'`;
const OPTION = /^(--?[a-z][\w-]*)(?:=|\s+|$)/i;
const VALUE = new RegExp(String.raw`^(${QUOTED}|\S+)\s*`, "s");
const OPTIONS_AFTER_GOAL = new RegExp(String.raw`^(${QUOTED})\s+(-.*)$`, "s");

const FLAGS = new Map<string, Options>([
  ["--worktree", { hasWorktree: true }],
  ["-w", { hasWorktree: true }],
  ["--read-only", { mode: "read-only" }],
  ["--no-network", { network: false }],
]);

const WITH_VALUES = new Map<string, (value: string, earlier: Options) => Options>([
  ["--sandbox", (value) => ({ mode: modeOf(value) })],
  ["--tools", (value, { tools = [] }) => ({ tools: [...tools, ...listOf(value)] })],
  ["--web-allow", (value, { webAllow = [] }) => ({ webAllow: parseHosts([...webAllow, ...listOf(value)]) })],
  ["--max-tokens", (value) => ({ maxTokens: numberOf(value) })],
  ["--subagents", (value) => ({ subagents: numberOf(value) })],
]);

/** One of those at the end of a goal that is not in quotes. It may be meant as an option, or as the goal's last words. */
const LAST_OPTION = new RegExp(
  String.raw`\s(${[...FLAGS.keys()].join("|")}|(?:${[...WITH_VALUES.keys()].join("|")})[= ]\S+)$`,
);

/** Options go before the goal, or after one that is in quotes. */
export function readSpawnRequest(written: string, stdin = ""): SpawnRequest {
  const before = takeOptions(written.trim(), {});
  const [, quoted, after] = OPTIONS_AFTER_GOAL.exec(before.rest) ?? [];
  const { options, rest } = after ? takeOptions(after, before.options) : before;
  const [, misplaced] = (unquoted(rest) === rest && LAST_OPTION.exec(rest)) || [];
  if (misplaced)
    throw new UsageError(`put ${truncate(misplaced, 40)} before the goal, or the whole goal in quotes`);
  const goal = [unquoted(quoted ?? ""), unquoted(rest), stdin.trim()].filter(Boolean).join("\n");
  if (wordsOf(goal).length === 0) throw new UsageError("there is no goal");
  return { ...options, goal };
}

function takeOptions(text: string, options: Options): { options: Options; rest: string } {
  const [whole, name] = OPTION.exec(text) ?? [];
  if (!whole || !name) return { options, rest: text };
  const rest = text.slice(whole.length);
  const flag = FLAGS.get(name);
  if (flag && whole.endsWith("=")) throw new UsageError(`${name} takes no value`);
  if (flag) return takeOptions(rest, { ...options, ...flag });

  const read = WITH_VALUES.get(name);
  if (!read) throw new UsageError(`agent spawn has no option ${truncate(name, 40)}`);
  const [taken, value] = VALUE.exec(rest) ?? [];
  if (!taken || !value) throw new UsageError(`${name} needs a value`);
  return takeOptions(rest.slice(taken.length), { ...options, ...read(unquoted(value), options) });
}

function modeOf(value: string): Options["mode"] {
  const mode = SANDBOX_MODES.find((each) => each === value);
  if (mode) return mode;
  throw new UsageError(`--sandbox is one of ${SANDBOX_MODES.join(", ")}`);
}

function listOf(value: string): string[] {
  return value.split(/[\s,]+/).filter(Boolean);
}

function numberOf(value: string): number {
  if (/^[1-9]\d{0,8}$/.test(value)) return Number(value);
  throw new UsageError(`expected a whole number above 0, and not "${truncate(value, 40)}"`);
}
