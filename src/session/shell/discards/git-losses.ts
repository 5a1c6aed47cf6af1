// What each of git's subcommands takes out of the working tree.
import type { Discard } from "../../../intents/discard.ts";
import { hasAny, type OptionsAndOperands, readCommandLine } from "./command-line.ts";
import { literal, type ShellField, UNKNOWN_FIELD } from "./fields.ts";
import type { Invocation } from "./launchers.ts";
import { kindOf, type ShellLocation } from "./location.ts";

export interface GitLoss {
  /** The option that makes it a loss, for evidence. */
  mode?: string;
  /** The paths that it is limited to. None means the whole checkout. */
  pathspecs?: readonly ShellField[];
  takes: Discard["takes"];
}

type Rule = (line: OptionsAndOperands, location: ShellLocation) => GitLoss[];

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

/** What a git command takes out of the tree. `program` is the subcommand. */
export function lossesOf({ program, args, location }: Invocation): GitLoss[] {
  const [options, rule] = RULES.get(program) ?? [];
  if (!rule) return [];
  const line = readCommandLine(args, `${options} -h`);
  return hasAny(line, "-h --help") ? [] : rule(line, location).filter(({ takes }) => takes.length > 0);
}

function stash(line: OptionsAndOperands): GitLoss[] {
  const takes: GitLoss["takes"] = hasAny(line, "--include-untracked --all")
    ? ["modified", "untracked"]
    : ["modified"];
  const [action, ...rest] = line.operands;
  if (!action || line.beforeTerminator === 0) return [{ pathspecs: line.operands, takes }];
  if (action.text === "push") return [{ pathspecs: rest, takes }];
  if (action.text === "branch") return [{ mode: "branch", takes: ["committed"] }];
  return action.text === "save" || !action.isKnown ? [{ takes }] : [];
}

/** `--merge` drops what is staged. `--keep` refuses to lose anything that is not committed. */
function reset({ options, operands }: OptionsAndOperands): GitLoss[] {
  const mode = RESET_MODES.find((name) => options.has(name));
  const takes: GitLoss["takes"] = isAnotherCommit(operands[0]) ? ["committed"] : [];
  return mode ? [{ mode, takes: mode === "--keep" ? takes : ["modified", ...takes] }] : [];
}

function checkout(line: OptionsAndOperands, location: ShellLocation): GitLoss[] {
  const { operands, beforeTerminator } = line;
  const [first, ...rest] = operands;
  if (hasAny(line, "-b -B --orphan --detach --track")) return [moveTo(first, line)];
  const restores = rest.length > 0 || hasAny(line, "--patch --pathspec-from-file --ours --theirs");
  if (!first) return [restores ? restoreFrom(undefined, []) : moveTo(undefined, line)];

  const asPath = restoreFrom(undefined, operands);
  if (beforeTerminator === 0) return [asPath];
  const asCommit = restores ? restoreFrom(first, rest) : moveTo(first, line);
  if (beforeTerminator === 1 || first.text === "-" || !isAnotherCommit(first)) return [asCommit];
  return mayNameCommit(first, location) ? [asPath, asCommit] : [asPath];
}

function switchBranch(line: OptionsAndOperands): GitLoss[] {
  // Unlike checkout's, this orphan starts with no files.
  return [moveTo(line.options.get("--orphan") ?? line.operands[0], line)];
}

function restore(line: OptionsAndOperands): GitLoss[] {
  if (hasAny(line, "--staged") && !hasAny(line, "--worktree")) return [];
  if (line.operands.length === 0 && !hasAny(line, "--patch --pathspec-from-file")) return [];
  return [restoreFrom(line.options.get("--source"), line.operands)];
}

/** `-X` takes only ignored files, which are nobody's work. */
function clean(line: OptionsAndOperands): GitLoss[] {
  if (hasAny(line, "--dry-run -X")) return [];
  return [{ pathspecs: line.operands.length > 0 ? line.operands : [literal(".")], takes: ["untracked"] }];
}

function remove(line: OptionsAndOperands): GitLoss[] {
  const pathspecs = hasAny(line, "--pathspec-from-file") ? [UNKNOWN_FIELD] : line.operands;
  if (hasAny(line, "--cached --dry-run") || pathspecs.length === 0) return [];
  return [{ pathspecs, takes: hasAny(line, "--force") ? ["modified", "committed"] : ["committed"] }];
}

/** The loss in checking out a commit. Unless it is forced, git carries uncommitted changes along or refuses. */
function moveTo(commit: ShellField | undefined, line: OptionsAndOperands): GitLoss {
  const moves = isAnotherCommit(commit);
  const takes: GitLoss["takes"] = moves ? ["committed"] : [];
  const overwrites =
    hasAny(line, "--force --discard-changes") || (moves && hasAny(line, "--merge --conflict"));
  return { takes: overwrites ? ["modified", ...takes] : takes };
}

function restoreFrom(source: ShellField | undefined, pathspecs: readonly ShellField[]): GitLoss {
  return {
    pathspecs,
    takes: isAnotherCommit(source) ? ["modified", "untracked", "committed"] : ["modified"],
  };
}

function isAnotherCommit(commit: ShellField | undefined): boolean {
  return commit !== undefined && commit.text !== "HEAD" && commit.text !== "@";
}

/** Whether a word may be a commit. Branches are often named like a folder, and hardly ever like a file. */
function mayNameCommit(word: ShellField, location: ShellLocation): boolean {
  if (!word.isKnown) return true;
  return !NO_COMMIT.test(word.text) && kindOf(word, location) !== "file";
}
