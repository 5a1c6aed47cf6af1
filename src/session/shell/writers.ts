// Commands that certainly try to write, so that a refusal can say so.
import { type Argument, programName } from "./argument.ts";
import { type Doubt, quote } from "./doubt.ts";

// The patterns see a command's words joined by spaces. Their groups name the part to quote.
const WRITERS: readonly (readonly [RegExp, string])[] = [
  [/^(chmod|chown|cp|ln|mkdir|mv|patch|rm|rmdir|touch|truncate|unlink) /, "changes files"],
  [/^(tee)(?: -\S+)* (?!-|\/dev\/|\?)/, "writes to a file"],
  [/^(sed)(?: \S+)*? (-[Enrsuz]*[iI]|--in-place)/, "edits files in place"],
  [/^(perl)(?: -\w+)*? (-[lnpw0]*i)/, "edits files in place"],
  [/^(g?awk) (-i inplace) /, "edits files in place"],
  [/^(sort)(?: \S+)*? (-[nru]*o|--output)(?![ =]?\/dev\/)/, "writes to a file"],
  [/^(find)(?: \S+)*? (-delete)(?: |$)/, "deletes files"],
  [
    /^(git)(?: -C \S+)? (add|am|cherry-pick|clean|clone|commit|init|merge|mv|pull|push|rebase|reset|restore|revert|rm|switch|(?:apply|checkout)(?= )|stash(?:$| (?:apply|clear|drop|pop|push|save))|(?:branch|tag) -[dDmM]|worktree (?:add|remove))(?: |$)/,
    "changes the repository",
  ],
  [
    /^(bun|cargo|npm|pip3?|pnpm|poetry|uv|yarn) (add|ci|i|install|remove|uninstall|update)(?: |$)/,
    "changes the installed packages",
  ],
];
const ONLY_REPORTS =
  / --(?:check|dry-run|help|numstat|show-current-patch|stat|summary|version)\b|^git .* -(?:h|[a-zX]*n[a-zX]*)(?: |$)/;

/** The doubt about a command that certainly tries to change something. It only words a refusal. */
export function findCertainWrite([program, ...args]: readonly Argument[]): Doubt | undefined {
  const words = [programName(program), ...args.map(({ literal, prefix }) => literal ?? `${prefix}?`)];
  const line = words.map((word) => word.replace(/\s|^$/g, "_")).join(" ");
  if (ONLY_REPORTS.test(line)) return undefined;
  for (const [pattern, effect] of WRITERS) {
    const match = pattern.exec(line);
    if (match) return { reason: `${quote(match.slice(1).join(" "))} ${effect}`, writes: true };
  }
  return undefined;
}
