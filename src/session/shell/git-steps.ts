// What a shell command does to git's index, history and branch. Like the search for discards, this reads what a
// command most likely does.

import { EVERY_PATH } from "../../core/paths.ts";
import { nameSet, shellQuote } from "../../core/text.ts";
import type { GitStep } from "../../intents/git-steps.ts";
import { hasAny, type OptionsAndOperands, readCommandLine } from "./discards/command-line.ts";
import { literal, type ShellField } from "./discards/fields.ts";
import { readSubcommand } from "./discards/git.ts";
import { findInvocations } from "./discards/invocations.ts";
import { type Invocation, scriptOf } from "./discards/launchers.ts";
import type { ShellLocation, Surroundings } from "./discards/location.ts";

export interface GitUse {
  steps: GitStep[];
  /** The branches that it may switch to. Null is one that it does not name. */
  switchesTo: (string | null)[];
  /** It also runs something that may write files, which the steps could then take. */
  mayWrite: boolean;
  /** It has a subcommand that may be an alias. */
  mayUseAlias: boolean;
}

type Rule = (line: OptionsAndOperands, location: ShellLocation) => GitStep[];

const PATHS = "--pathspec-from-file= -p/--patch";
const ADD = `-A/--all -u/--update -n/--dry-run -N/--intent-to-add -i/--interactive -e/--edit --chmod= ${PATHS}`;
const COMMIT = `-a/--all -i/--include -o/--only --amend --dry-run --short --porcelain --interactive ${PATHS}
  -m/--message= -F/--file= -C/--reuse-message= -c/--reedit-message= -t/--template= --author= --date= --cleanup=
  --fixup= --squash= --trailer=`;
const SEQUENCER = "--continue --abort --quit --skip --no-commit --squash --ff-only";
const REBASE = `--onto= --root -x/--exec= -s/--strategy= -X/--strategy-option= --edit-todo --show-current-patch ${SEQUENCER}`;

const RULES = new Map<string, [options: string, rule: Rule]>([
  ["add", [ADD, add]],
  ["stage", [ADD, add]],
  ["update-index", ["--add --stdin --cacheinfo= --assume-unchanged --skip-worktree", updateIndex]],
  ["commit", [COMMIT, commit]],
  ["reset", [`--soft ${PATHS}`, reset]],
  [
    "restore",
    [`-S/--staged -s/--source= ${PATHS}`, (line, at) => (hasAny(line, "--staged") ? unstage(line, at) : [])],
  ],
  ["rebase", [REBASE, rebase]],
  ["pull", ["-r/--rebase -s/--strategy= -X/--strategy-option= --depth=", pull]],
  ["update-ref", ["-m= -d", updateRef]],
  ["checkout", ["-B= -b=", (line, at) => recreate(line.options.get("-B"), line, at)]],
  [
    "switch",
    ["-C/--force-create= -c/--create=", (line, at) => recreate(line.options.get("--force-create"), line, at)],
  ],
  ["filter-branch", ["", (_line, at) => [rewrite(undefined, at)]]],
  ...["merge", "cherry-pick", "revert", "am"].map((name): [string, [string, Rule]] => [
    name,
    [SEQUENCER, makeCommit],
  ]),
]);

/** Common subcommands with no rule. git lets no alias hide one of its own. */
const OTHER_SUBCOMMANDS =
  nameSet(`status diff log show push fetch branch tag stash rm mv apply clean config remote
  rev-parse ls-files merge-base worktree submodule init clone bisect symbolic-ref grep blame`);
const WRITING_SUBCOMMANDS = nameSet("rm mv apply stash merge cherry-pick revert am pull");
/** Programs that come with a commit and write nothing. `cat` is there for a message in a heredoc. */
const WRITING_NOTHING = nameSet("cd pushd popd pwd set true cat date head tail ls");
const MOST_ALIASES_DEEP = 5;

/** Never throws. `aliases` are git's, by name. */
export function findGitUse(
  source: string,
  cwd: string,
  surroundings: Surroundings = {},
  aliases: ReadonlyMap<string, string> = new Map(),
): GitUse {
  const use: GitUse = { steps: [], switchesTo: [], mayWrite: false, mayUseAlias: false };
  const visit = (script: string, folder: string, depth: number): void => {
    for (const invocation of findInvocations(script, folder, surroundings)) {
      if (invocation.program !== "git") {
        use.mayWrite ||= mayWrite(invocation);
        continue;
      }
      const git = readSubcommand(invocation);
      const isKnown = RULES.has(git.program) || OTHER_SUBCOMMANDS.has(git.program);
      const alias = isKnown || depth >= MOST_ALIASES_DEEP ? undefined : aliases.get(git.program);
      if (alias) visit(scriptOfAlias(alias, git.args), git.location.folder, depth + 1);
      use.steps.push(...stepsOf(git));
      use.switchesTo.push(...branchesNamedBy(git));
      use.mayWrite ||= WRITING_SUBCOMMANDS.has(git.program);
      use.mayUseAlias ||= !isKnown;
    }
  };
  try {
    visit(source, cwd, 0);
  } catch {
    // The parser can exhaust the stack.
  }
  return use;
}

function stepsOf({ program, args, location }: Invocation): GitStep[] {
  const [options, rule] = RULES.get(program) ?? [];
  if (!rule) return [];
  // The values of commit's `-u` and `-S` are optional, so `-uall` is no cluster that holds `-a`.
  const plain = program === "commit" ? args.filter(({ text }) => !/^-[uS]\w+$/.test(text)) : args;
  const line = readCommandLine(plain, `${options} -h`);
  return hasAny(line, "-h --help --dry-run") ? [] : rule(line, location);
}

/** Choosing hunks is how to stage one's own part of a file. What was chosen is judged at the commit. */
function add(line: OptionsAndOperands, location: ShellLocation): GitStep[] {
  if (hasAny(line, "--intent-to-add --patch --interactive --edit")) return [];
  const pathspecs = pathspecsOf(line, location, hasAny(line, "--all --update"));
  return [{ kind: "stage", folder: location.folder, pathspecs, withNewFiles: !hasAny(line, "--update") }];
}

function updateIndex(line: OptionsAndOperands, location: ShellLocation): GitStep[] {
  if (hasAny(line, "--cacheinfo --assume-unchanged --skip-worktree")) return [];
  const pathspecs = pathspecsOf(line, location, hasAny(line, "--stdin"));
  return [{ kind: "stage", folder: location.folder, pathspecs, withNewFiles: hasAny(line, "--add") }];
}

function commit(line: OptionsAndOperands, location: ShellLocation): GitStep[] {
  if (hasAny(line, "--short --porcelain")) return [];
  const takesAll = hasAny(line, "--all --patch --interactive");
  const pathspecs = pathspecsOf(line, location, takesAll);
  const withStaged =
    takesAll || hasAny(line, "--include") || (pathspecs.length === 0 && !hasAny(line, "--only"));
  const amended = hasAny(line, "--amend") ? [rewrite(literal("HEAD^@"), location)] : [];
  return [...amended, { kind: "commit", folder: location.folder, pathspecs, withStaged }];
}

/** These refuse to start with staged changes, but `--continue` commits whatever is staged by then. */
function makeCommit(line: OptionsAndOperands, { folder }: ShellLocation): GitStep[] {
  if (hasAny(line, "--abort --quit --no-commit --squash --ff-only")) return [];
  return [{ kind: "commit", folder, pathspecs: [], withStaged: hasAny(line, "--continue") }];
}

/** A lone operand may be a commit or a path. It is read both ways, and git finds nothing for the wrong one. */
function reset(line: OptionsAndOperands, location: ShellLocation): GitStep[] {
  const [first, ...rest] = line.operands;
  if (!first || (rest.length === 0 && /^(?:HEAD|@)$/.test(first.text)))
    return hasAny(line, "--soft --patch --pathspec-from-file")
      ? []
      : [{ kind: "unstage", folder: location.folder, pathspecs: [EVERY_PATH] }];
  const mayMove = rest.length === 0 && line.beforeTerminator !== 0;
  return [...(mayMove ? [rewrite(first, location)] : []), ...unstage(line, location)];
}

/** Only what is surely unstaged counts. */
function unstage(line: OptionsAndOperands, location: ShellLocation): GitStep[] {
  if (hasAny(line, "--patch") || !location.isCertain) return [];
  const pathspecs = line.operands.filter(({ isKnown }) => isKnown).flatMap(asPathspecs);
  return [{ kind: "unstage", folder: location.folder, pathspecs }];
}

function rebase(line: OptionsAndOperands, location: ShellLocation): GitStep[] {
  if (hasAny(line, "--continue --abort --quit --skip --edit-todo --show-current-patch")) return [];
  const [first, second] = line.operands;
  if (hasAny(line, "--root")) return [rewrite(undefined, location, first)];
  return [rewrite(first ?? literal("@{upstream}"), location, second)];
}

function pull({ options }: OptionsAndOperands, location: ShellLocation): GitStep[] {
  const how = options.get("--rebase")?.text ?? "false";
  return how === "false" ? [] : [rewrite(undefined, location)];
}

function updateRef({ operands: [ref, value] }: OptionsAndOperands, location: ShellLocation): GitStep[] {
  return ref?.isKnown && value ? [rewrite(value, location, ref)] : [];
}

/** Making a branch anew somewhere else drops what it had. */
function recreate(
  branch: ShellField | undefined,
  line: OptionsAndOperands,
  location: ShellLocation,
): GitStep[] {
  return branch?.isKnown ? [rewrite(line.operands[0] ?? literal("HEAD"), location, branch)] : [];
}

function rewrite(base: ShellField | undefined, { folder }: ShellLocation, tip?: ShellField): GitStep {
  const isRevision = (field: ShellField | undefined): field is ShellField =>
    field !== undefined && (field.isKnown || /^[\w/-]*@\{\w+\}[~^\d]*$/.test(field.text));
  return {
    kind: "rewrite",
    folder,
    tip: isRevision(tip) ? tip.text : "HEAD",
    base: isRevision(base) ? base.text : null,
  };
}

/** The operands as pathspecs. `orEverything` is whether having none means the whole checkout. */
function pathspecsOf(line: OptionsAndOperands, location: ShellLocation, orEverything: boolean): string[] {
  const { operands } = line;
  if (hasAny(line, "--pathspec-from-file") || operands.some(({ isKnown }) => !isKnown)) return [EVERY_PATH];
  if (operands.length === 0) return orEverything ? [EVERY_PATH] : [];
  if (location.isCertain) return operands.flatMap(asPathspecs);
  // From an unknown folder, a plain name may be in any.
  return operands.flatMap(({ text }) =>
    /^[.:/]|[*?[]/.test(text) ? EVERY_PATH : [`:(top,glob)**/${text}`, `:(top,glob)**/${text}/**`],
  );
}

/** A star that the shell expands does not cross folders, as git's own does. */
function asPathspecs({ text, glob }: ShellField): string[] {
  return glob === undefined || text.startsWith(":") ? [text] : [`:(glob)${glob}`, `:(glob)${glob}/**`];
}

function branchesNamedBy({ program, args }: Invocation): (string | null)[] {
  const words = args.map(({ text, isKnown }) => (isKnown && !/^(?:-$|@)/.test(text) ? text : null));
  if (program === "rebase" || program === "bisect") return [null];
  if (program === "checkout" && words.includes("--") && words.at(-1) !== "--") return [];
  const switches = /^(?:switch|checkout|symbolic-ref)$/.test(program);
  const renames = program === "branch" && words.some((word) => /^(?:-[mM]|--move)$/.test(word ?? ""));
  return switches || renames || (program === "stash" && words[0] === "branch") ? words : [];
}

function mayWrite(invocation: Invocation): boolean {
  const { program, args } = invocation;
  if (program === ">") return args[0]?.text !== "/dev/null";
  return !WRITING_NOTHING.has(program) && scriptOf(invocation, undefined) === undefined;
}

function scriptOfAlias(alias: string, args: readonly ShellField[]): string {
  const words = args.map(({ text, isKnown }) => (isKnown ? shellQuote(text) : "$_"));
  // git runs a shell alias from the top of the checkout.
  const command = alias.startsWith("!")
    ? `cd "$(git rev-parse --show-toplevel)"; ${alias.slice(1)}`
    : `git ${alias}`;
  return [command, ...words].join(" ");
}
