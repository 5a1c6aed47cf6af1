// Claims what a plan names, in its lists or spelled out in its text.
import type { Claim } from "../../core/claim.ts";
import type { Plan } from "../../core/plan.ts";
import { unique } from "../../core/text.ts";
import type { PlanContext } from "../registry.ts";
import { findMentions, type Mention } from "./mentions.ts";
import {
  couldBeSymbol,
  isBuiltIn,
  isShapedLikeCode,
  lastPart,
  looksLikeFile,
  normalSymbol,
  parseTarget,
} from "./names.ts";
import type { SourceTree } from "./source-tree.ts";

/** A name defined in more places than this says too little to hold anyone. */
const MAX_DEFINITIONS = 3;
const MAX_NAME_LENGTH = 1024;

/** A symbol whose file has yet to be found. */
interface LooseSymbol {
  action: Claim["action"];
  symbol: string;
  /** Claim it by name even if nothing defines it: always, only if the word is new here, or never. */
  ifUndefined: "claim" | "claim if new" | "drop";
}
type Named = Claim | LooseSymbol;

const isLoose = (named: Named): named is LooseSymbol => "ifUndefined" in named;
const isPlaced = (named: Named): named is Claim => !isLoose(named);

export function namedClaims(plan: Plan, context: PlanContext, tree: SourceTree): Claim[] {
  const listed = namedInLists(plan, tree);
  const named = [...listed, ...namedInText(plan, listed, tree, context)];
  const placed = named
    .filter(isPlaced)
    .map((claim) => (context.editsAreSeen || claim.action === "use" ? claim : { ...claim, whole: true }));
  return [...placed, ...placeSymbols(named.filter(isLoose), placed, tree)];
}

function namedInLists(plan: Plan, tree: SourceTree): Named[] {
  const lists = [
    ["change", plan.changes],
    ["remove", plan.removes],
    ["use", plan.uses],
  ] as const;
  const named = lists.flatMap(([action, entries = []]) =>
    entries.map((entry) => namedByEntry(action, entry, tree)),
  );
  return named.flat();
}

function namedByEntry(action: Claim["action"], entry: string, tree: SourceTree): Named[] {
  if (entry.length > MAX_NAME_LENGTH) return [];
  // A real file's name may hold anything that would otherwise read as a symbol, a remark or a glob.
  const { path: written, symbol } = tree.has(entry) ? { path: entry, symbol: undefined } : parseTarget(entry);
  const symbols = symbol?.split(",").map(normalSymbol) ?? [undefined];
  if (!written)
    return symbols.flatMap((name) => (name ? [{ action, symbol: name, ifUndefined: "claim" }] : []));

  const path = tree.locate(written);
  if (path === undefined) return [];
  const name = normalSymbol(written);
  if (!symbol && !tree.has(path) && couldBeSymbol(name))
    return [{ action, symbol: name, ifUndefined: "claim" }];
  const paths = path.includes("*") && !tree.has(path) ? tree.filesMatching(path) : [path];
  return paths.flatMap((each) => symbols.map((member) => pathClaim(action, each, member, tree)));
}

function namedInText(plan: Plan, listed: Named[], tree: SourceTree, context: PlanContext): Named[] {
  const listedSymbols = new Set(listed.flatMap(({ symbol }) => (symbol ? [lastPart(symbol)] : [])));
  const listedPaths = new Set(listed.filter(isPlaced).map(({ path }) => path));
  // A plan that lists its symbols has said what it changes; the rest of its prose is mostly context.
  const listsArePrecise = listed.some(({ action, symbol }) => symbol && action !== "use");

  const named: Named[] = [];
  for (const mention of [plan.summary, ...plan.steps].flatMap(findMentions)) {
    if (mention.name.length > MAX_NAME_LENGTH || mention.name.includes("://")) continue;
    const found = asPaths(mention, tree, context) ?? asSymbol(mention) ?? [];
    const isListed = (each: Named): boolean =>
      each.symbol ? listedSymbols.has(lastPart(each.symbol)) : isPlaced(each) && listedPaths.has(each.path);
    const isContext = listsArePrecise && !mention.direct && context.editsAreSeen;
    for (const each of [found].flat())
      if (!isListed(each)) named.push(isContext ? { ...each, action: "use" } : each);
  }
  return named;
}

function asPaths(mention: Mention, tree: SourceTree, context: PlanContext): Claim[] | undefined {
  const { path: written, symbol } = parseTarget(mention.name);
  // A plain word such as "docs" is a path only where the sentence acts on it.
  const isActedOn = mention.isFolder || (mention.direct && mention.action === "change");
  const isPathShaped = /[./]|^\p{Lu}/u.test(written) && /[\p{L}\p{N}]/u.test(written);
  if (!written || !(isPathShaped || isActedOn)) return undefined;
  const paths = pathsMeantBy(written, tree);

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
  if (path.includes("*"))
    return /\w/.test(path) ? tree.filesMatching(path.includes("/") ? path : `**/${path}`) : [];
  if (!looksLikeFile(written) && !/\w\.js$/.test(written)) return undefined;
  const existing = tree.onlyFileEnding(written);
  if (existing === "ambiguous") return undefined;
  return existing ? [existing] : looksLikeFile(written) ? [path] : undefined;
}

function asSymbol({ name, action, marked, introduced }: Mention): LooseSymbol | undefined {
  const written = normalSymbol(name);
  if (!couldBeSymbol(written)) return undefined;
  const isCode = isShapedLikeCode(written);
  if (!isCode && !marked && !introduced) return undefined;
  // In `reply.send` the qualifier is a variable, which says nothing of where `send` is defined.
  const symbol = /^\p{Lu}/u.test(written) ? written : lastPart(written);
  if (symbol !== written && isBuiltIn(written)) return undefined;
  return { action, symbol, ifUndefined: isCode && !isBuiltIn(written) ? "claim if new" : "drop" };
}

function pathClaim(
  action: Claim["action"],
  path: string,
  symbol: string | undefined,
  tree: SourceTree,
): Claim {
  const creates = action === "change" && !tree.has(path);
  return { action: creates ? "create" : action, path, ...(symbol && { symbol }) };
}

function placeSymbols(symbols: LooseSymbol[], placed: Claim[], tree: SourceTree): Claim[] {
  const namedFiles = unique(placed.flatMap(({ path }) => path ?? []));

  return symbols.flatMap(({ action, symbol, ifUndefined }): Claim[] => {
    const definedIn = unique(tree.sitesOf(symbol).map(({ file }) => file.path));
    const inNamedFiles = definedIn.filter((path) => namedFiles.includes(path));
    const paths = inNamedFiles.length > 0 ? inNamedFiles : definedIn;
    if (paths.length > 0 && paths.length <= MAX_DEFINITIONS)
      return paths.map((path) => ({ action, path, symbol }));
    return ifUndefined === "claim" || (ifUndefined === "claim if new" && !tree.mentions(lastPart(symbol)))
      ? [{ action, symbol }]
      : [];
  });
}
