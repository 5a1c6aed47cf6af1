import { names } from "../../core/text.ts";
import { type Argument, type ArgumentRule, isOneOf, mayBeOption } from "./argument.ts";
import {
  isBranchListing,
  isCleanListing,
  isConfigListing,
  isReflogListing,
  isRemoteListing,
  isRemoteQuery,
  isSymbolicRefQuery,
  isTagListing,
} from "./git-listings.ts";
import { beforeTerminator, lacksOptions } from "./options.ts";

const GLOBAL_FLAGS = names("-P --literal-pathspecs --no-optional-locks --no-pager");
const DISPLAY_SETTING = /^(?:color\.\w+=\w+|core\.quotepath=\w+|core\.pager=(?:cat)?)$/i;
// No option makes these write a file or run a program of the caller's choosing.
const QUERIES =
  names(`check-attr check-ignore cherry count-objects describe for-each-ref ls-files ls-tree merge-base
  name-rev rev-parse show-branch show-ref status version`);
// These accept the options of log and diff, and some read options even after `--`.
const HISTORY_READERS = names(
  "annotate blame cat-file diff-files diff-index diff-tree range-diff rev-list shortlog whatchanged",
);
const UNSAFE_HISTORY_OPTIONS = names("--ext-diff --output --show-signature");
const HISTORY_FLAGS =
  names(`-p --all --cached --follow --graph --name-only --name-status --no-merges --numstat
  --oneline --shortstat --staged --stat`);

const readsHistory: ArgumentRule = (args) => lacksOptions(args, UNSAFE_HISTORY_OPTIONS);
const readsHistoryOfPaths: ArgumentRule = (args) => readsHistory(beforeTerminator(args, HISTORY_FLAGS));

const SUBCOMMANDS = new Map<string, ArgumentRule>([
  ...QUERIES.map((name): [string, ArgumentRule] => [name, () => true]),
  ...HISTORY_READERS.map((name): [string, ArgumentRule] => [name, readsHistory]),
  ["branch", isBranchListing],
  ["clean", isCleanListing],
  ["config", isConfigListing],
  ["diff", readsHistoryOfPaths],
  ["grep", (args) => lacksOptions(beforeTerminator(args, []), ["-O", "--open-files-in-pager"])],
  ["log", readsHistoryOfPaths],
  ["ls-remote", isRemoteQuery],
  ["notes", (args) => isOneOf(args[0], ["list", "show"]) && !args.some(mayBeOption)],
  ["reflog", (args) => isReflogListing(args) && readsHistory(args)],
  ["remote", isRemoteListing],
  ["show", readsHistoryOfPaths],
  ["stash", ([action, ...rest]) => isOneOf(action, ["list", "show"]) && readsHistory(rest)],
  ["submodule", ([action]) => action === undefined || action.literal === "status"],
  ["symbolic-ref", isSymbolicRefQuery],
  ["tag", isTagListing],
  ["worktree", ([action]) => action?.literal === "list"],
]);

/** Whether a `git` command leaves the working tree, refs and configuration as they are. */
export function isReadOnlyGit(args: readonly Argument[]): boolean {
  const remaining = args.values();
  for (const arg of remaining) {
    if (arg.literal === "-C") {
      if (!remaining.next().value?.isSingle) return false;
    } else if (arg.literal === "-c") {
      if (!DISPLAY_SETTING.test(remaining.next().value?.literal ?? "")) return false;
    } else if (!isOneOf(arg, GLOBAL_FLAGS)) {
      const rest = [...remaining];
      // `--help` starts a manual viewer or a browser.
      return rest[0]?.literal !== "--help" && (SUBCOMMANDS.get(arg.literal ?? "")?.(rest) ?? false);
    }
  }
  return false;
}
