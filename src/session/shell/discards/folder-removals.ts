// Commands that take a whole folder away, and with it any worktree that lies inside.
import { isAbsolute } from "node:path";
import { hasAny, readCommandLine } from "./command-line.ts";
import { escapeGlob, literal, type ShellField } from "./fields.ts";
import { subcommandIn } from "./git.ts";
import type { Invocation } from "./launchers.ts";
import { pathOf } from "./location.ts";
import { readTransfer } from "./overwrites.ts";
import { pathsOfPathspecs } from "./pathspecs.ts";
import { valuesOf } from "./variables.ts";

const EMPTYING_FIND =
  /^(?:(?:-depth|-xdev|-m(?:in|ax)depth \d+|-type f) )*(?:-delete|(?:-type d )?-exec(?:dir)? rm )/;

export interface FolderRemoval {
  /** The command's name, as in a discard. */
  command: string;
  /** The absolute folder that it runs in. */
  folder: string;
  /** Absolute paths or globs. Only git's globs match hidden names. */
  paths: string[];
  /** `within` takes all under the paths, `named` only a worktree at one, and the rest are what `git clean` takes. */
  reach: "within" | "named" | "untracked" | "ignored" | "untracked or ignored";
  /** Which worktree it takes is known only at run time. */
  isUnsure?: boolean;
}

/** It takes the whole script, because one may remove a worktree that it has added itself. */
export function findFolderRemovals(invocations: readonly Invocation[]): FolderRemoval[] {
  const gits = invocations.flatMap((invocation) => subcommandIn(invocation) ?? []);
  const onWorktrees = gits.filter(({ program }) => program === "worktree");
  const added = onWorktrees.flatMap(({ args }) =>
    args[0]?.text === "add" ? args.map(({ text }) => text) : [],
  );
  return [
    ...invocations.flatMap(removedFolders),
    ...gits.filter(({ program }) => program === "clean").flatMap(cleaned),
    ...onWorktrees.flatMap((git) => removedWorktrees(git, added)),
  ];
}

function removedFolders(invocation: Invocation): FolderRemoval[] {
  const { program, location } = invocation;
  const paths = removedBy(invocation)
    .flatMap((field) => valuesOf(field, invocation))
    .flatMap((field) => (field.text === "" ? [] : (pathOf(field, location) ?? [])));
  return paths.length > 0 ? [{ command: program, folder: location.folder, paths, reach: "within" }] : [];
}

function removedBy({ program, args, location }: Invocation): readonly ShellField[] {
  switch (program) {
    case "rm": {
      const line = readCommandLine(args, "-r/-R/--recursive");
      return hasAny(line, "--recursive") ? line.operands : [];
    }
    case "mv":
      return readTransfer(args, location).sources;
    case "rimraf":
    case "trash":
    case "trash-put":
      return readCommandLine(args, "").operands;
    case "find":
      return deletedByFind(args);
    default:
      return [];
  }
}

/** The folders that `find` empties. None if it chooses among their files. */
function deletedByFind(args: readonly ShellField[]): readonly ShellField[] {
  const words = args.map(({ text }) => text);
  const firstOption = words.findIndex((word) => /^[-(!]/.test(word));
  if (firstOption === -1 || !EMPTYING_FIND.test(words.slice(firstOption).join(" "))) return [];
  return firstOption > 0 ? args.slice(0, firstOption) : [literal(".")];
}

/** git leaves a worktree or repository inside the tree alone, unless it is forced twice. */
function cleaned({ args, location }: Invocation): FolderRemoval[] {
  const line = readCommandLine(args, "-n/--dry-run -d -x -X -e/--exclude=");
  const forces = args.flatMap(({ text }) => /^(?:--f|-[dfiqxX]+)/.exec(text)?.[0].match(/f/g) ?? []).length;
  if (forces < 2 || hasAny(line, "--dry-run --help") || !(hasAny(line, "-d") || line.operands.length > 0))
    return [];
  const paths = pathsOfPathspecs(line.operands.length > 0 ? line.operands : [literal(".")], location);
  const reach = hasAny(line, "-X") ? "ignored" : hasAny(line, "-x") ? "untracked or ignored" : "untracked";
  return [{ command: "git clean", folder: location.folder, paths: paths.length > 0 ? paths : ["/"], reach }];
}

/** git knows a worktree by its path, and also by the end of it. */
function removedWorktrees(git: Invocation, added: string[]): FolderRemoval[] {
  const line = readCommandLine(git.args, "-f/--force");
  const [action, target] = line.operands;
  if (!target || (!target.isKnown && added.includes(target.text))) return [];
  if (action?.text !== "remove" && action?.text !== "move") return [];
  const command = `git worktree ${action.text}${action.text === "remove" && hasAny(line, "--force") ? " --force" : ""}`;
  const { folder } = git.location;
  return valuesOf(target, git).map((field): FolderRemoval => {
    const path = pathOf(field, git.location);
    if (!path) return { command, folder, paths: ["/**"], reach: "named", isUnsure: true };
    const isEnding =
      field.glob === undefined && !isAbsolute(field.text) && !/(?:^|\/)\.\.?(?:\/|$)/.test(field.text);
    return {
      command,
      folder,
      paths: isEnding ? [path, `/**/${escapeGlob(field.text)}`] : [path],
      reach: "named",
    };
  });
}
