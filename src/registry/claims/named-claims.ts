// Claims what a plan names: in its lists or, if it does not list its changes, in its text too.
import type { Claim } from "../../intents/claim.ts";
import type { Plan } from "../../intents/plan.ts";
import { defaultExportName, ownerOf } from "../concept-names.ts";
import { conceptCalled, keysOf } from "../declared-concepts.ts";
import type { PastCommit } from "../indexing/git-history.ts";
import type { PlanContext } from "../registry.ts";
import { nameKey } from "../terms.ts";
import { type LooseSymbol, placeSymbols } from "./loose-symbols.ts";
import { findMentions, type Mention } from "./mentions.ts";
import {
  isBuiltIn,
  isShapedLikeCode,
  lastPart,
  looksLikeFile,
  normalSymbol,
  type ParsedTarget,
  parseTarget,
} from "./names.ts";
import { isSpelledBy, isSymbol, markNativeNames, withIndexedNamespace } from "./native-names.ts";
import type { SourceTree } from "./source-tree.ts";
import { respell } from "./spelled-names.ts";

const MAX_NAME_LENGTH = 1024;
const DEFAULT_EXPORT = /^(?:(?:module\.)?exports$|(?:export )?default(?=$|\.))/;

type Named = Claim | LooseSymbol;

const isLoose = (named: Named): named is LooseSymbol => "ifUndefined" in named;
const isPlaced = (named: Named): named is Claim => !isLoose(named);

export interface NamedClaims {
  all: Claim[];
  /** Those that come from the plan's lists. */
  listed: Claim[];
}

export function namedClaims(
  plan: Plan,
  context: PlanContext,
  tree: SourceTree,
  commits: readonly PastCommit[] = [],
): NamedClaims {
  const listed = namedInLists(plan, tree, context);
  const named = plan.changes ? listed : [...listed, ...namedInText(plan, listed, tree, context)];
  const placed = named
    .filter(isPlaced)
    .map((claim) =>
      context.editsAreSeen || claim.action === "use" || !claim.path ? claim : { ...claim, whole: true },
    );
  return {
    all: [...placed, ...placeSymbols(named.filter(isLoose), placed, tree, commits)],
    listed: [...listed.filter(isPlaced), ...placeSymbols(listed.filter(isLoose), placed, tree, commits)],
  };
}

function namedInLists(plan: Plan, tree: SourceTree, { concepts }: PlanContext): Named[] {
  const lists = [
    ["change", plan.changes],
    ["remove", plan.removes],
    ["use", plan.uses],
  ] as const;
  return lists.flatMap(([action, entries = []]) =>
    entries.flatMap((entry) => {
      const concept = conceptCalled(entry, concepts);
      if (!concept) return namedByEntry(action, entry, tree);
      return [{ action, concept }, ...(tree.hasExactly(entry) ? namedByEntry(action, entry, tree) : [])];
    }),
  );
}

function namedByEntry(action: Claim["action"], entry: string, tree: SourceTree): Named[] {
  if (entry.length > MAX_NAME_LENGTH) return [];
  // A real file's name may hold anything that would otherwise read as a symbol, a remark or a glob.
  if (tree.hasExactly(entry)) return namedByTarget(action, { path: entry, symbol: undefined }, tree);
  const slashed = withSlashes(entry, tree);
  const parts = slashed
    .split(/[,;\s]+/)
    .filter(Boolean)
    .map(parseTarget);
  const isSeveral = parts.length > 1 && parts.every(({ path }) => looksLikeFile(path));
  return (isSeveral ? parts : [parseTarget(slashed)]).flatMap((target) =>
    namedByTarget(action, target, tree),
  );
}

function namedByTarget(
  action: Claim["action"],
  { path: written, symbol }: ParsedTarget,
  tree: SourceTree,
): Named[] {
  const symbols = symbol?.split(",").map(normalSymbol) ?? [undefined];
  if (!written)
    return symbols.flatMap((name) => (name ? [{ action, symbol: name, ifUndefined: "claim" }] : []));

  const path = tree.locate(written);
  if (path === undefined) return [];
  const name = normalSymbol(written);
  // In `User#save` there is a class where a path would be.
  if ((!symbol || /^\p{Lu}/u.test(name)) && !tree.has(path) && isSymbol(name, tree))
    return symbols.map((member) => ({
      action,
      symbol: member ? `${name}.${member}` : name,
      ifUndefined: "claim",
    }));
  const paths = path.includes("*") && !tree.has(path) ? tree.filesMatching(written) : [path];
  return paths.flatMap((each) => symbols.map((member) => pathClaim(action, each, member, tree)));
}

function namedInText(plan: Plan, listed: Named[], tree: SourceTree, context: PlanContext): Named[] {
  const listedSymbols = new Set(listed.flatMap(({ symbol }) => (symbol ? [lastPart(symbol)] : [])));
  const listedPaths = new Set(listed.filter(isPlaced).map(({ path }) => path));

  const declared = new Set(context.concepts.flatMap(keysOf));
  const mentions = [plan.summary, ...plan.steps].flatMap((written) => {
    const line = markNativeNames(withSlashes(written, tree), tree);
    const paths = tree.spacedPathsIn(line);
    // The words of a file's name are not those of a symbol.
    const { text, names } =
      paths.length > 0 ? { text: line, names: new Set() } : respell(line, tree.index, declared);
    return findMentions(text, paths).map((mention) =>
      names.has(mention.name) ? asSpelledOut(mention, declared) : mention,
    );
  });

  const named: Named[] = [];
  for (const mention of mentions) {
    if (mention.name.length > MAX_NAME_LENGTH || mention.name.includes("://")) continue;
    const concept = conceptCalled(mention.name, context.concepts);
    const found: Named[] = [
      ...(concept ? [{ action: mention.action, concept }] : []),
      ...(asPaths(mention, tree, context) ?? (concept ? [] : asSymbol(mention, tree))),
    ];
    const isListed = (each: Named): boolean =>
      each.symbol
        ? listedSymbols.has(lastPart(each.symbol))
        : isPlaced(each) && each.path !== undefined && listedPaths.has(each.path);
    named.push(...found.filter((each) => !isListed(each)));
  }
  return named;
}

/**
 * A mention that was spelled out in ordinary words. They are weaker evidence than a name, so in doubt it is only
 * a use.
 */
function asSpelledOut(mention: Mention, declared: ReadonlySet<string>): Mention {
  const { name, action, direct, isModifier, isOverhauled } = mention;
  const isOneWord = !nameKey(name).includes(" ") && !declared.has(nameKey(name));
  const isInDoubt = isOneWord
    ? !isOverhauled && !(direct && action === "remove")
    : isModifier && !(direct && action === "change");
  return isInDoubt ? { ...mention, action: "use" } : mention;
}

function asPaths(mention: Mention, tree: SourceTree, context: PlanContext): Claim[] | undefined {
  const { path: written, symbol } = parseTarget(mention.name);
  // A plain word such as "docs" is a path only where the sentence acts on it.
  const isActedOn = mention.isFolder || written === "." || (mention.direct && mention.action === "change");
  const isPathShaped = /[./]|^\p{Lu}/u.test(written) && /[\p{L}\p{N}]/u.test(written);
  if (!written || !(isPathShaped || isActedOn)) return undefined;
  // "The output.html option" and "a .css file" name no file that is to be made.
  const mayBeNew =
    written.includes("/") || !(written.startsWith(".") || (mention.isModifier && !mention.direct));
  const paths = pathsMeantBy(written, tree)?.filter((path) => mayBeNew || tree.has(path));

  // "Remove the dead code in a.js" keeps the file, and "Run the formatter on a.js" writes it.
  const actsOnContents = !mention.direct && !symbol;
  return paths?.map((path) => {
    const mayWrite =
      (actsOnContents && tree.has(path)) || (mention.action === "use" && !context.editsAreSeen);
    return pathClaim(mayWrite ? "change" : mention.action, path, symbol, tree);
  });
}

function pathsMeantBy(written: string, tree: SourceTree): string[] | undefined {
  const path = tree.locate(written);
  if (path === undefined) return undefined;
  if (tree.has(path)) return [path];
  if (written.includes("*"))
    return /\w/.test(written) ? tree.filesMatching(written.includes("/") ? written : `**/${written}`) : [];
  if (!looksLikeFile(written) && !/\w\.js$/.test(written)) return undefined;
  const existing = tree.onlyFileEnding(written);
  if (existing === "ambiguous") return undefined;
  return existing ? [existing] : looksLikeFile(written) ? [path] : undefined;
}

/** The text with its Windows paths respelled. `App\Models\User` and `\d+` name no file, and stay. */
function withSlashes(text: string, tree: SourceTree): string {
  if (!text.includes("\\")) return text;
  return text.replace(/[^\s`"',;#]+/g, (word) => {
    if (!word.includes("\\") || word.length > MAX_NAME_LENGTH) return word;
    const slashed = word.replace(/\\+/g, "/");
    const path = slashed.replace(/(?<=\w)[.:!?)]+$/, "");
    const isPath = /[\w*]\.\w{1,8}(?::\S+)?$|\/\*+$/.test(path) || (/\w/.test(path) && tree.hasExactly(path));
    return isPath ? slashed : word;
  });
}

function asSymbol(mention: Mention, tree: SourceTree): LooseSymbol[] {
  const { name, action, marked, introduced } = mention;
  const written = normalSymbol(name);
  if (!isSymbol(written, tree)) return [];
  const isCode = isShapedLikeCode(written);
  if (!isCode && !marked && !introduced) return [];
  // In `reply.send` the qualifier is a variable, which says nothing of where `send` is defined.
  const isQualified =
    /^\p{Lu}/u.test(written) || tree.sitesOf(written).some((site) => isSpelledBy(site.definition, written));
  const symbol = isQualified ? written : lastPart(written);
  if (symbol !== written && isBuiltIn(written)) return [];
  return [{ action, symbol, mention, ifUndefined: isCode && !isBuiltIn(written) ? "claim if new" : "drop" }];
}

function pathClaim(
  action: Claim["action"],
  path: string,
  symbol: string | undefined,
  tree: SourceTree,
): Claim {
  const creates = action === "change" && !tree.has(path);
  return {
    action: creates ? "create" : action,
    path,
    ...(symbol && { symbol: withIndexedNamespace(asDefined(symbol, path, tree), tree.definitionsIn(path)) }),
  };
}

/** A symbol as the index spells it: `logFile` for `LogFile`, `default` or `module.exports` in `log-file.js`. */
function asDefined(symbol: string, path: string, tree: SourceTree): string {
  const name = defaultExportName(path);
  const owner = DEFAULT_EXPORT.exec(symbol)?.[0] ?? ownerOf(symbol);
  if (!name || (!DEFAULT_EXPORT.test(owner) && nameKey(owner) !== nameKey(name))) return symbol;
  return tree.defines(path, name) && !tree.defines(path, owner) ? name + symbol.slice(owner.length) : symbol;
}
