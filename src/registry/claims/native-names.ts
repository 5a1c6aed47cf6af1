// Names as each language writes them, where that is not how the index does.
import { unique } from "../../core/text.ts";
import type { DefinitionSite } from "../indexing/worktree-index.ts";
import type { IndexedDefinition } from "../parsing/jobs.ts";
import { couldBeSymbol, looksLikeFile, normalSymbol, parseTarget } from "./names.ts";
import type { SourceTree } from "./source-tree.ts";
import { isType } from "./spelled-names.ts";

/** A run of text that may be one name, less the punctuation after it. */
const WORD = /`?([\p{L}_$\\][\p{L}\p{N}_$\\/.:#>~-]{0,200}[\p{L}\p{N}_][?!]?)(?:\(\))?`?/gu;
const NOT_DOTTED = /[-\\~?!]|::/;

/**
 * The text with `User->save`, `App\User`, `valid?` and `build-all` in backticks and dotted. Only the index tells
 * these from ordinary words and punctuation, so what it does not define stays as it is.
 */
export function markNativeNames(text: string, tree: SourceTree): string {
  return text.replace(WORD, (whole, written: string) => {
    if (!NOT_DOTTED.test(written)) return whole;
    const target = parseTarget(written);
    const inFile = target.symbol && tree.has(target.path) ? `${target.path}#` : "";
    const symbol = (inFile && target.symbol) || normalSymbol(written);
    // `fs::read` and `a->b` may be anybody's, so a qualified name must be defined with its qualifier.
    const isMarked = /[`)]$/.test(whole);
    const isDefined = sitesOf(symbol, tree).some((site) => isMarked || isSpelledBy(site.definition, symbol));
    return isDefined ? `\`${inFile}${symbol}\`` : whole;
  });
}

/** Whether this is a symbol: an identifier, or an odder name that is defined, such as `build-all`. */
export function isSymbol(name: string, tree: SourceTree): boolean {
  return couldBeSymbol(name) || sitesOf(name, tree).length > 0;
}

/** Whether a written symbol is this definition's, with more or fewer of its namespaces. */
export function isSpelledBy(definition: DefinitionSite["definition"], written: string): boolean {
  const { symbol } = definition;
  const isQualifiedEnough = symbol.includes(".") || isType({ definition });
  return `.${symbol}`.endsWith(`.${written}`) || (isQualifiedEnough && written.endsWith(`.${symbol}`));
}

/**
 * A symbol with the index's namespaces, if it is one of these definitions: `User.save` for PHP's `App.User.save`,
 * and `Rack.Request` for Ruby's `Request`. A class then overlaps its members, however either was written.
 */
export function withIndexedNamespace(written: string, definitions: IndexedDefinition[]): string {
  const meant = definitions.filter(
    (definition) => isSpelledBy(definition, written) && (written.includes(".") || isType({ definition })),
  );
  const [symbol = written, ...others] = unique(meant.map((each) => each.symbol));
  return others.length === 0 ? symbol : written;
}

function sitesOf(name: string, tree: SourceTree): DefinitionSite[] {
  return name.includes("/") || looksLikeFile(name) ? [] : tree.sitesOf(name);
}
