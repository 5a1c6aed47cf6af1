// Finds the files of the symbols that a plan names without one.

import { extname } from "node:path";
import { nameSet, unique } from "../../core/text.ts";
import type { Claim } from "../../intents/claim.ts";
import { fileName } from "../concept-names.ts";
import type { PastCommit } from "../indexing/git-history.ts";
import type { DefinitionSite } from "../indexing/worktree-index.ts";
import { CommitWords } from "./commit-words.ts";
import type { Mention } from "./mentions.ts";
import { lastPart } from "./names.ts";
import { isSpelledBy, withIndexedNamespace } from "./native-names.ts";
import type { SourceTree } from "./source-tree.ts";
import { isType } from "./spelled-names.ts";

/** The most files that a name may be defined in. With more, it says too little to hold anyone. */
const MAX_FILES = 3;
const EVERYDAY_FILES = 20;
const ONE_WORD = /^\p{L}\p{Ll}*$/u;
const VALUE_KINDS = nameSet("constant property");
/** The limits of a small class. Two agents can work side by side in a class that is over either. */
const SMALL_CLASS = { methods: 8, lines: 200 };

export interface LooseSymbol {
  action: Claim["action"];
  symbol: string;
  /** Claim it by name even if nothing defines it: always, only if the word is new here, or never. */
  ifUndefined: "claim" | "claim if new" | "drop";
  /** Where the prose names it. Absent if it comes from a list. */
  mention?: Mention;
}

export function placeSymbols(
  written: LooseSymbol[],
  placed: Claim[],
  tree: SourceTree,
  commits: readonly PastCommit[],
): Claim[] {
  const symbols = [...new Map(written.map((loose) => [JSON.stringify(loose), loose])).values()];
  const namedFiles = new Set(placed.map(({ path }) => path));
  const sitesOf = new Map(
    unique(symbols.map(({ symbol }) => symbol)).map((each) => [each, tree.sitesOf(each)]),
  );
  const namedMembers = unique([...symbols, ...placed].flatMap(({ symbol }) => symbol ?? []));
  // In "`retry` in `HttpClient`", the class says which `retry` is meant.
  const hasNamedOwner = ({ definition: { symbol } }: DefinitionSite): boolean =>
    symbol.includes(".") && namedMembers.includes(symbol.slice(0, symbol.lastIndexOf(".")));

  return symbols.flatMap((loose): Claim[] => {
    const { action, symbol, ifUndefined } = loose;
    const isEveryday = isEverydayWord(loose, tree);
    const isMeant = (site: DefinitionSite, all: DefinitionSite[]): boolean =>
      !isEveryday && !isInDoubt(loose, site, all, tree, commits);
    const sites = preferring(sitesOf.get(symbol) ?? [], [
      (site) => isSpelledBy(site.definition, symbol),
      ({ file }) => namedFiles.has(file.path),
      hasNamedOwner,
      ({ file }) => file.role === "source",
      isType,
      ({ definition }) => definition.kind !== "property",
    ]).filter((site, _, all) => namedFiles.has(site.file.path) || hasNamedOwner(site) || isMeant(site, all));
    const onePerFile = [...new Map(sites.map((site) => [site.file.id, site])).values()];
    if (onePerFile.length > 0 && onePerFile.length <= MAX_FILES)
      return onePerFile.flatMap((site) => claimsAt(site, loose, namedMembers));
    const isClaimed =
      ifUndefined === "claim" || (ifUndefined === "claim if new" && !tree.mentions(lastPart(symbol)));
    return isClaimed ? [{ action, symbol }] : [];
  });
}

/**
 * Whether it is a common word such as `url`, which prose may put in backticks without meaning the one function
 * of that name.
 */
function isEverydayWord({ symbol, mention }: LooseSymbol, tree: SourceTree): boolean {
  if (!mention || /\P{Ll}/u.test(symbol)) return false;
  return tree.sourceFilesUsing(symbol) > EVERYDAY_FILES;
}

/**
 * Whether prose may have a definition's name without meaning it. A name that is shaped like code and acted on is never
 * in doubt. A single word has to lead to one function or type, and to nothing else.
 */
function isInDoubt(
  { symbol, mention }: LooseSymbol,
  { file, definition }: DefinitionSite,
  all: DefinitionSite[],
  tree: SourceTree,
  commits: readonly PastCommit[],
): boolean {
  const isOneWord = ONE_WORD.test(symbol);
  if (!mention || (mention.direct && !isOneWord)) return false;
  if (CommitWords.of(commits).meansSomethingElse(symbol, file.path)) return true;
  if (!isOneWord) return false;
  if (
    !mention.direct &&
    (VALUE_KINDS.has(definition.kind) || all.some((other) => other.file.path !== file.path))
  )
    return true;
  // "The `radix` rule" is `radix.js`, and not its entry in a table of rules.
  const namesake = mention.isModifier && tree.onlyFileEnding(symbol + extname(file.path));
  return Boolean(namesake) && fileName(file.path) !== symbol;
}

/** Applies each test in turn, unless it would leave nothing. */
function preferring(sites: DefinitionSite[], tests: ((site: DefinitionSite) => boolean)[]): DefinitionSite[] {
  return tests.reduce((left, test) => (left.some(test) ? left.filter(test) : left), sites);
}

/**
 * The claims for one definition. Prose often names a class only to say where the work is, so a class may just be
 * used.
 */
function claimsAt(
  site: DefinitionSite,
  { action, symbol, mention }: LooseSymbol,
  namedMembers: string[],
): Claim[] {
  const { path, definitions } = site.file;
  const claim: Claim = { action, path, symbol: withIndexedNamespace(symbol, definitions) };
  if (!mention || action !== "change" || mention.isOverhauled) return [claim];

  const owner = site.definition.symbol;
  const methods = definitions
    .filter((each) => each.kind === "method" && each.symbol === `${owner}.${lastPart(each.symbol)}`)
    .map((each) => lastPart(each.symbol));
  if (!isType(site) && methods.length <= SMALL_CLASS.methods) return [claim];

  const asUse: Claim = { ...claim, action: "use" };
  if (namedMembers.some((name) => name !== symbol && methods.includes(lastPart(name)))) return [asUse];
  const member = mention.possibleMembers.find((word) => methods.includes(word));
  if (member) return [{ action, path, symbol: `${owner}.${member}` }];
  const isSmall = methods.length <= SMALL_CLASS.methods && site.definition.lines <= SMALL_CLASS.lines;
  return isSmall ? [claim] : [{ action, path }, asUse];
}
