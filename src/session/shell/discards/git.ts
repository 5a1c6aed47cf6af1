// The discards of git commands.
import { unique } from "../../../core/text.ts";
import type { Discard } from "../../../intents/discard.ts";
import { hasAny, readCommandLine } from "./command-line.ts";
import { type ShellField, UNKNOWN_FIELD } from "./fields.ts";
import { lossesOf } from "./git-losses.ts";
import type { Invocation } from "./launchers.ts";
import { enter, pathOf, type ShellLocation } from "./location.ts";
import { pathsOfPathspecs } from "./pathspecs.ts";

/** Each later discard repeats them. More count as the whole checkout. */
const MOST_ADDED_PATHS = 100;
const TAKES_ONLY_TEXT = /^(?:echo|printf|man|grep|rg|ssh|docker|kubectl)$/;
const VALUED_GLOBAL_OPTION = /^(?:-[Cc]|--(?:git-dir|work-tree|namespace|config-env|attr-source))$/;

/** It takes the whole script, because `git add -A && git stash` takes new files too. */
export function findGitDiscards(invocations: readonly Invocation[]): Discard[] {
  const discards: Discard[] = [];
  let added: string[] | undefined;
  for (const git of invocations.filter(({ program }) => program === "git").map(readSubcommand)) {
    if (git.program === "add") added = withAdded(added, git);
    if (git.program === "commit") added = undefined;
    for (const discard of discardsOf(git)) {
      discards.push(discard);
      const { paths, takes } = discard;
      if (added && takes.includes("modified") && !takes.includes("untracked"))
        discards.push({ ...discard, paths: paths.length > 0 ? paths : added, takes: ["untracked"] });
    }
  }
  return discards;
}

/** git's subcommand, if this runs one: by itself, or behind an unknown program, as in `proxy git stash pop`. */
export function subcommandIn(invocation: Invocation): Invocation | undefined {
  const { program, args } = invocation;
  if (program === "git") return readSubcommand(invocation);
  const start = args.findIndex(({ text }) => text === "git");
  const isProxy = start !== -1 && !TAKES_ONLY_TEXT.test(program);
  return isProxy ? readSubcommand({ ...invocation, args: args.slice(start + 1) }) : undefined;
}

/** The subcommand as a program of its own, in the location that git's global options lead to. */
export function readSubcommand(git: Invocation): Invocation {
  let { location } = git;
  let workTree: ShellField | undefined;
  const remaining = git.args.values();
  for (const { text, isKnown } of remaining) {
    if (!text.startsWith("-"))
      return { ...git, program: text, args: [...remaining], location: inWorkTree(workTree, location) };
    if (text === "--help" || text === "-h") break;
    const value = VALUED_GLOBAL_OPTION.test(text) ? remaining.next().value : undefined;
    if (text === "-C") location = enter(value ?? UNKNOWN_FIELD, location);
    if (text.startsWith("--work-tree"))
      workTree = value ?? { text: text.slice("--work-tree=".length), isKnown };
  }
  return { program: "", args: [], location };
}

function inWorkTree(workTree: ShellField | undefined, location: ShellLocation): ShellLocation {
  if (!workTree) return location;
  const top = enter(workTree, location);
  return top.isCertain && location.folder.startsWith(`${top.folder}/`) ? location : top;
}

function discardsOf(git: Invocation): Discard[] {
  const { program, location } = git;
  if (program === "worktree") return removedWorktree(git);
  return lossesOf(git).map(({ mode, pathspecs = [], takes }) => ({
    command: mode ? `git ${program} ${mode}` : `git ${program}`,
    folder: location.folder,
    paths: pathsOfPathspecs(pathspecs, location),
    takes,
  }));
}

/** The branch survives, and with it what was committed. */
function removedWorktree({ args, location }: Invocation): Discard[] {
  const line = readCommandLine(args, "-f/--force");
  const [action, target] = line.operands;
  const folder = target && pathOf(target, location);
  if (action?.text !== "remove" || !hasAny(line, "--force") || !folder) return [];
  return [
    { command: "git worktree remove --force", folder, paths: [folder], takes: ["modified", "untracked"] },
  ];
}

/** The paths whose new files are staged by now. None means all, as in a discard. */
function withAdded(added: string[] | undefined, { args, location }: Invocation): string[] | undefined {
  const line = readCommandLine(args, "-u/--update -n/--dry-run -p/--patch");
  if (hasAny(line, "--update --dry-run --patch")) return added;
  const paths = pathsOfPathspecs(line.operands, location);
  const all = unique([...(added ?? []), ...paths]);
  return paths.length === 0 || added?.length === 0 || all.length > MOST_ADDED_PATHS ? [] : all;
}
