// The programs that only read, each with the rule for its arguments.
import { names } from "../../core/text.ts";
import { type Argument, isOneOf, mayBeOption, programName } from "./argument.ts";
import { isReadOnlyAwk } from "./awk.ts";
import { isPlainJump, isReadOnlyPrintf, isReadOnlyRead, isReadOnlySet, isReadOnlyTest } from "./builtins.ts";
import type { Folders } from "./folders.ts";
import { isReadOnlyGit } from "./git.ts";
import {
  type AllowedOptions,
  beforeTerminator,
  hasOneOperandAtMost,
  lacksOptions,
  parseArguments,
} from "./options.ts";
import { isQuery } from "./queries.ts";
import { isJsonTool, isNodeSyntaxCheck, isVersionQuery } from "./runtimes.ts";
import { isReadOnlySed } from "./sed.ts";

type ProgramRule = (args: readonly Argument[], folders: Folders) => boolean;

// No argument makes these write a file or run a program of the caller's choosing.
const ALWAYS_READ_ONLY = `: basename b2sum bc cat cd cksum cmp column comm cut df diff dirname du echo egrep
  expand expr false fgrep fmt fold free getconf grep groups head hexdump id join jq locale ls lscpu md5 md5sum nl
  nproc numfmt od paste pgrep pidof printenv ps pwd readlink realpath rev seq sha1sum sha256sum sha512sum shasum
  sleep stat strings sw_vers tac tail tr true tty type uname unexpand uptime wc whereis which who whoami zcat
  zipinfo`;

const SORT_OPTIONS: AllowedOptions = {
  flags: names(`-b -c -C -d -f -g -h -i -m -M -n -r -R -s -u -V -z --check --general-numeric-sort
    --human-numeric-sort --ignore-case --numeric-sort --reverse --stable --unique --version-sort
    --ignore-leading-blanks --zero-terminated`),
  valued: names("-k -t --key --field-separator"),
  order: "mixed",
};
const UNIQ_OPTIONS: AllowedOptions = {
  flags: names("-c -d -D -i -u -z --count --ignore-case --repeated --unique"),
  valued: names("-f -s -w --check-chars --skip-chars --skip-fields"),
};
const DATE_OPTIONS: AllowedOptions = {
  flags: names("-I -u -R --utc --iso-8601 --rfc-3339"),
  valued: names("-d -r -v --date"),
};
const RG_FLAGS = names("-c -F -i -l -n -w");
const UNSAFE_RG_OPTIONS = names("-z --hostname-bin --pre --search-zip");

const RULE_TABLE: Record<string, ProgramRule> = {
  [ALWAYS_READ_ONLY]: () => true,
  "[ test": isReadOnlyTest,
  // On macOS an operand is a program to run.
  arch: (args) => args.length === 0,
  "awk gawk mawk nawk": isReadOnlyAwk,
  "break continue exit": isPlainJump,
  command: ([flag, ...rest]) => isOneOf(flag, ["-v", "-V"]) && rest.length > 0,
  date: isReadOnlyDate,
  "fd fdfind": (args) => lacksOptions(args, names("-x -X --exec-batch")),
  file: (args) => lacksOptions(args, names("-C -z -Z --compile --uncompress-noreport")),
  git: isReadOnlyGit,
  "gunzip gzip": (args) => hasMode(args, /^-(?:d?c|cd|l|t)$/),
  // `@file` holds more options.
  jar: (args) => hasMode(args, /^-?tv?f$/) && args.every(({ literal }) => /^[^@]/.test(literal ?? "")),
  lsof: isReadOnlyLsof,
  node: isNodeSyntaxCheck,
  printf: isReadOnlyPrintf,
  "python python3": isJsonTool,
  read: isReadOnlyRead,
  rg: (args) => lacksOptions(beforeTerminator(args, RG_FLAGS), UNSAFE_RG_OPTIONS),
  sed: isReadOnlySed,
  set: isReadOnlySet,
  sort: (args) => parseArguments(args, SORT_OPTIONS) !== undefined,
  ss: (args) => lacksOptions(args, names("-D -K --diag --kill")),
  tar: isTarListing,
  // -R writes a listing into every directory.
  tree: (args) => lacksOptions(args, ["-o", "-R"]),
  uniq: (args) => hasOneOperandAtMost(args, UNIQ_OPTIONS),
  unzip: (args) => hasMode(args, /^-(?:q*[lptv]q*|Z1?)$/),
  xxd: isReadOnlyXxd,
};
const RULES = new Map(
  Object.entries(RULE_TABLE).flatMap(([programs, rule]) =>
    names(programs).map((name) => [name, rule] as const),
  ),
);

/** Whether a program's name and arguments make a command that only reads, and runs no other. */
export function isReadOnlyProgram([program, ...args]: readonly Argument[], folders: Folders): boolean {
  const name = programName(program);
  return RULES.get(name)?.(args, folders) || isQuery(name, args) || isVersionQuery(name, args, folders);
}

/** Whether the first argument picks the mode, and no option follows. */
function hasMode([mode, ...rest]: readonly Argument[], pattern: RegExp): boolean {
  return pattern.test(mode?.literal ?? "") && !rest.some(mayBeOption);
}

/** Whether `tar` only lists. No word may have a colon: GNU tar reaches `host:file` through a remote shell. */
function isTarListing(args: readonly Argument[]): boolean {
  const [mode = "", ...rest] = args.map(({ literal }) => literal ?? ":");
  const isHarmless = (word: string): boolean => /^(?:-[vzjJ]*f?|--wildcards|[^-:][^:]*)$/.test(word);
  return /^(?:--list|-?[vzjJ]*t[vzjJ]*f?)$/.test(mode) && rest.every(isHarmless);
}

/**
 * Whether `lsof` lacks `-D`, which writes a cache file. A D may also belong to `+D`, to `-iUDP` or to a
 * state.
 */
function isReadOnlyLsof(args: readonly Argument[]): boolean {
  return args.every((arg) => {
    if (arg.literal === undefined) return !mayBeOption(arg);
    return !/^-.*D/s.test(arg.literal.replace(/[is][46]?(?:TCP|UDP)(?::[\w,^]+)?$/, ""));
  });
}

/** Whether `xxd` lacks a second operand, its output file. Options do not cluster: `-ps` is not `-p -s`. */
function isReadOnlyXxd(args: readonly Argument[]): boolean {
  const shapes = args.map((arg) => {
    if (!arg.isSingle) return "unknown";
    if (/^\d\w*$/.test(arg.literal ?? "")) return "0";
    return mayBeOption(arg) ? arg.literal?.replace(/\s/g, "_") : "file";
  });
  return /^(?:-(?:[abeiu]|ps?|[cgls](?: 0|\d+)) )*(?:file |0 )?$/.test(
    shapes.map((shape) => `${shape} `).join(""),
  );
}

/**
 * Whether `date` only prints. Any operand but `+format` sets the clock, and an old BSD `-d 1` sets summer
 * time.
 */
function isReadOnlyDate(args: readonly Argument[]): boolean {
  const parsed = parseArguments(args, DATE_OPTIONS);
  if (!parsed || parsed.options.some(({ name, value }) => name === "-d" && !/[a-z@:]|\d-/i.test(value ?? "")))
    return false;
  return parsed.operands.every(({ prefix, isSingle }) => isSingle && prefix.startsWith("+"));
}
