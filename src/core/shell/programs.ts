import { names } from "../text.ts";
import { type Argument, type ArgumentRule, isOneOf } from "./argument.ts";
import { isReadOnlyPrintf, isReadOnlyRead, isReadOnlyTest } from "./builtins.ts";
import { isReadOnlyFind } from "./find.ts";
import { isReadOnlyGit } from "./git.ts";
import { type AllowedOptions, beforeTerminator, lacksOptions, parseArguments } from "./options.ts";
import { isReadOnlySed } from "./sed.ts";

// No argument makes these write a file or run a program of the caller's choosing.
const ALWAYS_READ_ONLY =
  names(`: basename cat cd cksum cmp column comm cut df diff dirname du echo egrep false
  fgrep fold grep head hexdump id jq ls md5sum nl nproc od paste printenv ps pwd readlink realpath rev seq
  sha1sum sha256sum shasum sleep stat tac tail tr true type uname wc which whoami`);
// Not pnpm, yarn, cargo or go: their launchers fetch and run whichever version the project names.
const VERSION_ONLY = names("bash clang gcc make node npm perl python python3 ruby zsh");

const SORT_OPTIONS: AllowedOptions = {
  flags: names(`-b -c -C -d -f -g -h -i -m -M -n -r -R -s -u -V -z --check --general-numeric-sort
    --human-numeric-sort --ignore-case --numeric-sort --reverse --stable --unique --version-sort`),
  valued: names("-k -t --key --field-separator"),
};
const UNIQ_OPTIONS: AllowedOptions = {
  flags: names("-c -d -D -i -u -z --count --ignore-case --repeated --unique"),
  valued: names("-f -s -w --check-chars --skip-chars --skip-fields"),
};
const DATE_OPTIONS: AllowedOptions = { flags: names("-u -R --utc --iso-8601"), valued: ["-r"] };

const RULES = new Map<string, ArgumentRule>([
  ...ALWAYS_READ_ONLY.map((name): [string, ArgumentRule] => [name, () => true]),
  ...VERSION_ONLY.map((name): [string, ArgumentRule] => [name, (args) => isOnly(args, ["--version"])]),
  ["[", isReadOnlyTest],
  ["command", ([flag, ...rest]) => isOneOf(flag, ["-v", "-V"]) && rest.length > 0],
  ["date", isReadOnlyDate],
  ["env", (args) => args.length === 0],
  ["file", (args) => lacksOptions(args, names("-C -z -Z --compile --uncompress-noreport"))],
  ["find", isReadOnlyFind],
  ["git", isReadOnlyGit],
  ["hostname", (args) => args.length === 0],
  ["node", (args) => isOnly(args, ["-v", "--version"])],
  ["npm", (args) => isOnly(args, ["-v", "--version"])],
  ["printf", isReadOnlyPrintf],
  ["read", isReadOnlyRead],
  ["rg", (args) => lacksOptions(beforeTerminator(args), names("-z --hostname-bin --pre --search-zip"))],
  ["sed", isReadOnlySed],
  ["sort", (args) => parseArguments(args, SORT_OPTIONS) !== undefined],
  ["test", isReadOnlyTest],
  // -R writes a listing into every directory.
  ["tree", (args) => lacksOptions(args, ["-o", "-R"])],
  ["uniq", isReadOnlyUniq],
]);

/** Whether a program's name and arguments make a command that only reads. */
export function isReadOnlyProgram([program, ...args]: readonly Argument[]): boolean {
  const name = program?.literal?.replace(/^(?:\/usr)?\/bin\//, "");
  return name !== undefined && (RULES.get(name)?.(args) ?? false);
}

function isOnly(args: readonly Argument[], choices: readonly string[]): boolean {
  return args.length === 1 && isOneOf(args[0], choices);
}

/** Any operand but a `+format` sets the clock. */
function isReadOnlyDate(args: readonly Argument[]): boolean {
  return parseArguments(args, DATE_OPTIONS)?.operands.every(({ prefix }) => prefix.startsWith("+")) ?? false;
}

/** A second operand is the output file, and a glob may supply one. */
function isReadOnlyUniq(args: readonly Argument[]): boolean {
  const operands = parseArguments(args, UNIQ_OPTIONS)?.operands;
  return operands !== undefined && operands.length <= 1 && operands.every(({ isSingle }) => isSingle);
}
