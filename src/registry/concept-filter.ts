// Finds concepts by a text that a user has typed.
import type { Concept } from "./registry.ts";

/** A concept that was found, with those of its symbols that match. */
export interface FoundConcept {
  concept: Concept;
  matches: string[];
}

/** The concepts whose name, files or symbols contain the text. In `path#Symbol`, either side may be a part. */
export function filterConcepts(concepts: Concept[], text: string): FoundConcept[] {
  const wanted = text
    .toLowerCase()
    .trim()
    .replace(/^\.\/|\(\)$/g, "");
  if (!wanted) return concepts.map((concept) => ({ concept, matches: [] }));
  const [wantedPath, wantedSymbol] = splitTarget(wanted);
  const dotted = wanted.replace(/#|::/g, ".");
  const isWanted = (target: string): boolean => {
    const [path, symbol] = splitTarget(target.toLowerCase());
    return symbol.includes(dotted) || (path.includes(wantedPath) && symbol.includes(wantedSymbol));
  };
  return concepts.flatMap((concept) => {
    const { name, files, symbols } = concept;
    const matches = symbols.filter(isWanted);
    const isFound =
      matches.length > 0 || [name, ...files].some((each) => each.toLowerCase().includes(wanted));
    return isFound ? { concept, matches } : [];
  });
}

/** The two sides of `path#Symbol`. A bare symbol has an empty path. */
export function splitTarget(target: string): [path: string, symbol: string] {
  const mark = target.lastIndexOf("#");
  return [target.slice(0, Math.max(0, mark)), target.slice(mark + 1)];
}
