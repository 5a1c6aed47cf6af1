// git commands that delete a branch, or move it by force. Those that git makes safe, such as `branch -d`, are left out.
import type { RefMove } from "../../../intents/discard.ts";
import { hasAny, type OptionsAndOperands, readCommandLine } from "./command-line.ts";
import { literal, type ShellField, UNKNOWN_FIELD } from "./fields.ts";
import { subcommandIn } from "./git.ts";
import type { Invocation } from "./launchers.ts";
import { kindOf } from "./location.ts";
import { valuesOf } from "./variables.ts";

const HEAD = literal("HEAD");
const BRANCHES = "refs/heads/";
const NEW_BRANCH_OPTIONS =
  "-b= -B= -c/--create= -C/--force-create= --orphan= --conflict= --reason= -d/--detach";

/** A move as its command spells it. `name` is the ref after `prefix`, and `to` is absent if it is deleted. */
interface SpelledMove {
  /** The part of the command that makes it one, for evidence. */
  mode?: string;
  prefix: string;
  name: ShellField;
  to?: ShellField;
}

type Rule = (line: OptionsAndOperands) => SpelledMove[];

const RULES = new Map<string, [options: string, rule: Rule]>([
  [
    "branch",
    ["-d/--delete -D -f/--force -m/--move -M -c/--copy -C -r/--remotes -u/--set-upstream-to=", branch],
  ],
  ["checkout", [NEW_BRANCH_OPTIONS, (line) => recreated(line, "-B", line.operands[0])]],
  ["switch", [NEW_BRANCH_OPTIONS, (line) => recreated(line, "--force-create", line.operands[0])]],
  ["worktree", [NEW_BRANCH_OPTIONS, (line) => recreated(line, "-B", line.operands[2])]],
  ["reset", ["--hard --merge --keep", reset]],
  ["update-ref", ["-d -m= --stdin", updateRef]],
  ["push", ["-d/--delete -f/--force --force-with-lease -n/--dry-run -o/--push-option=", push]],
  ["fetch", ["-f/--force --dry-run --depth=", fetch]],
]);

/** It takes the whole script, because `git switch x && git reset --hard y` moves x. */
export function findRefMoves(invocations: readonly Invocation[]): RefMove[] {
  const moves: RefMove[] = [];
  /** By folder: the branch that the script has switched to. */
  const switched = new Map<string, ShellField>();
  for (const git of invocations.flatMap((invocation) => subcommandIn(invocation) ?? [])) {
    const [options, rule] = RULES.get(git.program) ?? [];
    const line = readCommandLine(git.args, `${options ?? ""} -h`);
    if (!rule || hasAny(line, "-h --help --dry-run")) continue;
    const { folder } = git.location;
    moves.push(...rule(line).flatMap((move) => spellOut(move, git, switched.get(folder))));
    const next = branchAfter(git, line);
    if (next) switched.set(folder, next);
  }
  return moves;
}

function spellOut({ mode, prefix, name, to }: SpelledMove, git: Invocation, head = HEAD): RefMove[] {
  const command = ["git", git.program, mode].filter(Boolean).join(" ");
  const target =
    to?.isKnown && head.isKnown ? to.text.replace(/^(?:HEAD|@)(?=$|[~^])/, () => head.text) : null;
  const isHead = name.text === "HEAD";
  return valuesOf(isHead ? head : name, git).map(({ text, isKnown, glob }) => {
    const ref = text === "HEAD" ? text : `${isHead ? BRANCHES : prefix}${text}`;
    // `-` and `@{-1}` are whichever branch came before.
    const isNamed = isKnown && glob === undefined && !/^-$|@\{|\*/.test(text);
    return { command, folder: git.location.folder, ref: isNamed ? ref : null, deletes: !to, to: target };
  });
}

function branchAfter({ program, location }: Invocation, line: OptionsAndOperands): ShellField | undefined {
  if (program !== "checkout" && program !== "switch") return undefined;
  const created = ["-b", "-B", "--create", "--force-create", "--orphan"].flatMap(
    (name) => line.options.get(name) ?? [],
  );
  const [first, ...rest] = line.operands;
  const isPath =
    rest.length > 0 || line.beforeTerminator === 0 || (first && kindOf(first, location) !== undefined);
  return created[0] ?? (hasAny(line, "--detach") || (program === "checkout" && isPath) ? undefined : first);
}

function branch(line: OptionsAndOperands): SpelledMove[] {
  const { operands } = line;
  const [first, second] = operands;
  const isForced = hasAny(line, "--force");
  if (hasAny(line, "-D") || (isForced && hasAny(line, "--delete"))) {
    const prefix = hasAny(line, "--remotes") ? "refs/remotes/" : BRANCHES;
    return operands.map((name) => ({ mode: "-D", prefix, name }));
  }
  if (!first || !(isForced || hasAny(line, "-M -C"))) return [];
  const mode = hasAny(line, "-M --move") ? "-M" : hasAny(line, "-C --copy") ? "-C" : "-f";
  // A branch that is renamed keeps its commits. The one that had the new name does not.
  const [name, to] = mode === "-f" || !second ? [first, second ?? HEAD] : [second, first];
  return [{ mode, prefix: BRANCHES, name, to }];
}

function recreated({ options }: OptionsAndOperands, option: string, start = HEAD): SpelledMove[] {
  const name = options.get(option);
  return name ? [{ mode: option === "-B" ? "-B" : "-C", prefix: BRANCHES, name, to: start }] : [];
}

/** The other modes leave the commits' changes in the tree. */
function reset({ options, operands: [to] }: OptionsAndOperands): SpelledMove[] {
  const [mode] = options.keys();
  return mode && to && !/^(?:HEAD|@)$/.test(to.text) ? [{ mode, prefix: BRANCHES, name: HEAD, to }] : [];
}

function updateRef(line: OptionsAndOperands): SpelledMove[] {
  if (hasAny(line, "--stdin")) return [{ prefix: "", name: UNKNOWN_FIELD }];
  const [name, to] = line.operands;
  if (!name) return [];
  if (hasAny(line, "-d")) return [{ mode: "-d", prefix: "", name }];
  return to ? [{ prefix: "", name, to }] : [];
}

/** A push changes this clone's copy of the remote's branch. The remote `.` is the clone itself. */
function push(line: OptionsAndOperands): SpelledMove[] {
  const [remote, ...refspecs] = line.operands;
  // Any other remote is a URL, which has no branches here, and may hold a password.
  if (!remote || !/^[\w.-]+$/.test(remote.text)) return [];
  const prefix = remote.text === "." ? BRANCHES : `refs/remotes/${remote.text}/`;
  return refspecs.map(readRefspec).flatMap(({ isForced, source, destination = source }): SpelledMove[] => {
    if (hasAny(line, "--delete") || source.text === "")
      return [{ mode: "--delete", prefix, name: destination }];
    const moves = (isForced || hasAny(line, "--force --force-with-lease")) && destination.text !== "HEAD";
    return moves && destination.isKnown ? [{ mode: "--force", prefix, name: destination, to: source }] : [];
  });
}

function fetch(line: OptionsAndOperands): SpelledMove[] {
  const [remote, ...refspecs] = line.operands;
  return refspecs.map(readRefspec).flatMap(({ isForced, source, destination }) => {
    if (!destination || destination.text.startsWith("refs/") || !(isForced || hasAny(line, "--force")))
      return [];
    return [
      {
        mode: "--force",
        prefix: BRANCHES,
        name: destination,
        to: remote?.text === "." ? source : UNKNOWN_FIELD,
      },
    ];
  });
}

function readRefspec({ text, isKnown }: ShellField): {
  isForced: boolean;
  source: ShellField;
  destination: ShellField | undefined;
} {
  const [source = UNKNOWN_FIELD, destination] = text
    .replace(/^\+/, "")
    .split(":")
    .map((name) => ({ text: name.replace(/^refs\/heads\//, ""), isKnown }));
  return { isForced: text.startsWith("+"), source, destination };
}
