// Tells the listing forms of git subcommands, such as `git branch`, from those that write.
import { names } from "../../core/text.ts";
import { type Argument, isOneOf } from "./argument.ts";
import { type AllowedOptions, hasOneOperandAtMost, parseArguments } from "./options.ts";

const REF_FLAGS = names("-i -l --color --column --ignore-case --list --no-color --no-column");
const REF_FILTERS = names("--contains --format --merged --no-contains --no-merged --points-at --sort");
const BRANCH_OPTIONS: AllowedOptions = {
  flags: [...REF_FLAGS, ...names("-a -r -v --abbrev --all --no-abbrev --remotes --show-current --verbose")],
  valued: REF_FILTERS,
  order: "mixed",
};
// The digits are the optional count in `-n5`.
const TAG_OPTIONS: AllowedOptions = {
  flags: [...REF_FLAGS, ...names("-n -0 -1 -2 -3 -4 -5 -6 -7 -8 -9")],
  valued: REF_FILTERS,
  order: "mixed",
};
const CONFIG_QUERIES = names("-l --get --get-all --get-regexp --get-urlmatch --list");
const CONFIG_OPTIONS: AllowedOptions = {
  flags: [
    ...CONFIG_QUERIES,
    ...names(
      "-z --bool --global --int --local --name-only --null --show-origin --show-scope --system --worktree",
    ),
  ],
  valued: names("-f --default --file --type"),
};
const REMOTE_QUERY_OPTIONS: AllowedOptions = {
  flags: names("-n -t --heads --refs --symref --tags"),
  valued: [],
};

export function isBranchListing(args: readonly Argument[]): boolean {
  return isRefListing(args, BRANCH_OPTIONS);
}

export function isTagListing(args: readonly Argument[]): boolean {
  return isRefListing(args, TAG_OPTIONS);
}

export function isConfigListing(args: readonly Argument[]): boolean {
  const hasQueryAction = isOneOf(args[0], ["get", "list"]);
  const parsed = parseArguments(args.slice(hasQueryAction ? 1 : 0), CONFIG_OPTIONS);
  if (!parsed) return false;
  if (hasQueryAction || parsed.options.some(({ name }) => CONFIG_QUERIES.includes(name))) return true;
  // A lone key is a query; without a dot it could be an action such as `edit`.
  return parsed.operands.length === 1 && (parsed.operands[0]?.literal?.includes(".") ?? false);
}

export function isRemoteListing(args: readonly Argument[]): boolean {
  if (args[0]?.literal === "show") return isRemoteQuery(args.slice(1));
  return args[0]?.literal === "get-url" || args.every((arg) => isOneOf(arg, ["-v", "--verbose"]));
}

/**
 * Whether a remote is only queried, and by name. An address such as `helper::x` chooses the program that
 * makes the connection.
 */
export function isRemoteQuery(args: readonly Argument[]): boolean {
  const operands = parseArguments(args, REMOTE_QUERY_OPTIONS)?.operands;
  return operands?.every(({ literal }) => /^[\w./*-]+$/.test(literal ?? "")) ?? false;
}

export function isCleanListing(args: readonly Argument[]): boolean {
  const options = parseArguments(args, { flags: names("-d -f -n -x -X --dry-run"), valued: [] })?.options;
  return options?.some(({ name }) => name === "-n" || name === "--dry-run") ?? false;
}

/** Whether `symbolic-ref` only reads. A second operand is the ref's new target. */
export function isSymbolicRefQuery(args: readonly Argument[]): boolean {
  return hasOneOperandAtMost(args, { flags: names("-q --quiet --short"), valued: [] });
}

/** Whether `reflog` only shows. Any other bare word could be an action such as `expire`. */
export function isReflogListing(args: readonly Argument[]): boolean {
  return args[0]?.literal === "show" || args.every(({ literal }) => /^(?:-|\d+$|HEAD$)/.test(literal ?? ""));
}

/** Whether `branch` or `tag` only lists. Without `--list`, an operand names a ref to create. */
function isRefListing(args: readonly Argument[], allowed: AllowedOptions): boolean {
  const parsed = parseArguments(args, allowed);
  if (!parsed) return false;
  return (
    parsed.operands.length === 0 || parsed.options.some(({ name }) => name === "-l" || name === "--list")
  );
}
