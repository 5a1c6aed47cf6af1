// What each of git's subcommands takes out of the working tree.
import type { Discard } from "../../../intents/discard.ts";
import { type CommandLine, hasAny, readCommandLine } from "./command-line.ts";
import { type Field, literal, UNKNOWN_FIELD } from "./fields.ts";
import type { Invocation } from "./launchers.ts";
import { kindOf, type Place } from "./location.ts";

export interface Loss {
  /** The option that makes it one, for evidence. */
  mode?: string;
  /** None means the whole checkout. */
  pathspecs?: readonly Field[];
  takes: Discard["takes"];
}

type Rule = (line: CommandLine, place: Place) => Loss[];

const PATH_OPTIONS = "-p/--patch --pathspec-from-file=";
const SWITCH_OPTIONS = "-f/--force -m/--merge -d/--detach -t/--track --conflict= --orphan=";
const RESET_MODES = ["--hard", "--merge", "--keep"];
const NO_COMMIT = /^(?:[./]|:(?!\/.))|[*?[]|\/\.?$/;

const RULES = new Map<string, [options: string, rule: Rule]>([
  ["stash", [`-u/--include-untracked -a/--all -m/--message= ${PATH_OPTIONS}`, stash]],
  ["reset", [RESET_MODES.join(" "), reset]],
  ["checkout", [`-b= -B= --ours --theirs ${SWITCH_OPTIONS} ${PATH_OPTIONS}`, checkout]],
  ["switch", [`-c/--create= -C/--force-create= --discard-changes ${SWITCH_OPTIONS}`, switchBranch]],
  ["restore", [`-S/--staged -W/--worktree -s/--source= --conflict= ${PATH_OPTIONS}`, restore]],
  ["clean", ["-n/--dry-run -X -e/--exclude=", clean]],
  ["rm", ["-f/--force -n/--dry-run --cached --pathspec-from-file=", remove]],
]);

/** `program` is the subcommand. */
export function lossesOf({ program, args, place }: Invocation): Loss[] {
  const [options, rule] = RULES.get(program) ?? [];
  if (!rule) return [];
  const line = readCommandLine(args, `${options} -h`);
  return hasAny(line, "-h --help") ? [] : rule(line, place).filter(({ takes }) => takes.length > 0);
}

function stash(line: CommandLine): Loss[] {
  const takes: Loss["takes"] = hasAny(line, "--include-untracked --all")
    ? ["modified", "untracked"]
    : ["modified"];
  const [action, ...rest] = line.operands;
  if (!action || line.beforeTerminator === 0) return [{ pathspecs: line.operands, takes }];
  if (action.text === "push") return [{ pathspecs: rest, takes }];
  if (action.text === "branch") return [{ mode: "branch", takes: ["committed"] }];
  return action.text === "save" || !action.isKnown ? [{ takes }] : [];
}

/** `--merge` drops what is staged. `--keep` refuses to lose anything that is not committed. */
function reset({ options, operands }: CommandLine): Loss[] {
  const mode = RESET_MODES.find((name) => options.has(name));
  const takes: Loss["takes"] = isAnotherCommit(operands[0]) ? ["committed"] : [];
  return mode ? [{ mode, takes: mode === "--keep" ? takes : ["modified", ...takes] }] : [];
}

function checkout(line: CommandLine, place: Place): Loss[] {
  const { operands, beforeTerminator } = line;
  const [first, ...rest] = operands;
  if (hasAny(line, "-b -B --orphan --detach --track")) return [moveTo(first, line)];
  const restores = rest.length > 0 || hasAny(line, "--patch --pathspec-from-file --ours --theirs");
  if (!first) return [restores ? restoreFrom(undefined, []) : moveTo(undefined, line)];

  const asPath = restoreFrom(undefined, operands);
  if (beforeTerminator === 0) return [asPath];
  const asCommit = restores ? restoreFrom(first, rest) : moveTo(first, line);
  if (beforeTerminator === 1 || first.text === "-" || !isAnotherCommit(first)) return [asCommit];
  return mayNameCommit(first, place) ? [asPath, asCommit] : [asPath];
}

function switchBranch(line: CommandLine): Loss[] {
  // Unlike checkout's, this orphan starts with no files.
  return [moveTo(line.options.get("--orphan") ?? line.operands[0], line)];
}

function restore(line: CommandLine): Loss[] {
  if (hasAny(line, "--staged") && !hasAny(line, "--worktree")) return [];
  if (line.operands.length === 0 && !hasAny(line, "--patch --pathspec-from-file")) return [];
  return [restoreFrom(line.options.get("--source"), line.operands)];
}

/** `-X` takes only ignored files, which are nobody's work. */
function clean(line: CommandLine): Loss[] {
  if (hasAny(line, "--dry-run -X")) return [];
  return [{ pathspecs: line.operands.length > 0 ? line.operands : [literal(".")], takes: ["untracked"] }];
}

function remove(line: CommandLine): Loss[] {
  const pathspecs = hasAny(line, "--pathspec-from-file") ? [UNKNOWN_FIELD] : line.operands;
  if (hasAny(line, "--cached --dry-run") || pathspecs.length === 0) return [];
  return [{ pathspecs, takes: hasAny(line, "--force") ? ["modified", "committed"] : ["committed"] }];
}

/** Unless it is forced, git carries uncommitted changes along or refuses. */
function moveTo(commit: Field | undefined, line: CommandLine): Loss {
  const moves = isAnotherCommit(commit);
  const takes: Loss["takes"] = moves ? ["committed"] : [];
  const overwrites =
    hasAny(line, "--force --discard-changes") || (moves && hasAny(line, "--merge --conflict"));
  return { takes: overwrites ? ["modified", ...takes] : takes };
}

function restoreFrom(source: Field | undefined, pathspecs: readonly Field[]): Loss {
  return {
    pathspecs,
    takes: isAnotherCommit(source) ? ["modified", "untracked", "committed"] : ["modified"],
  };
}

function isAnotherCommit(commit: Field | undefined): boolean {
  return commit !== undefined && commit.text !== "HEAD" && commit.text !== "@";
}

/** Branches are often named like a folder, and hardly ever like a file. */
function mayNameCommit(word: Field, place: Place): boolean {
  if (!word.isKnown) return true;
  return !NO_COMMIT.test(word.text) && kindOf(word, place) !== "file";
}
