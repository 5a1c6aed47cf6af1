// Groups a worktree's definitions and files into concepts.

import { unique } from "../core/text.ts";
import type { DeclaredConcept } from "../intents/claim.ts";
import { checksum } from "./checksum.ts";
import { conceptName, domainOf, ownerOf } from "./concept-names.ts";
import { conceptMatcher } from "./declared-concepts.ts";
import { isTurnOver, nextTurn } from "./indexing/turns.ts";
import type { IndexedFile, WorktreeIndex } from "./indexing/worktree-index.ts";
import type { Concept } from "./registry.ts";

/** A definition, or a file that has none. */
interface Part {
  path: string;
  symbol: string | undefined;
  kind: string;
  contract: string;
}

export async function listConcepts(index: WorktreeIndex, declared: DeclaredConcept[]): Promise<Concept[]> {
  const parts: Part[] = [];
  for (const file of index.files()) {
    for (const part of partsOf(file)) parts.push(part);
    if (isTurnOver()) await nextTurn();
  }
  parts.sort((a, b) => compare(a.path, b.path));
  const groups = new Map<string, [Part, ...Part[]]>();
  for (const part of parts) {
    const name = conceptName(part.path, part.symbol);
    const group = groups.get(name);
    if (group) group.push(part);
    else groups.set(name, [part]);
  }
  const built = [...groups].map(([name, group]) => {
    const owner = group.find(({ symbol }) => !symbol || symbol === ownerOf(symbol));
    return conceptOf({ name, domain: domainOf(group[0].path), kind: owner?.kind ?? "object" }, group);
  });
  return [
    ...declared.map((concept) => {
      const heading = { name: concept.name, domain: ownerOf(concept.name), kind: "declared" };
      return conceptOf(heading, parts.filter(conceptMatcher(concept)));
    }),
    ...built.sort((a, b) => compare(a.name, b.name)),
  ];
}

function partsOf({ path, blob, definitions }: IndexedFile): Part[] {
  if (definitions.length === 0) return [{ path, symbol: undefined, kind: "file", contract: blob }];
  return definitions.map(({ symbol, kind, contract }) => ({ path, symbol, kind, contract }));
}

function conceptOf(heading: Pick<Concept, "name" | "domain" | "kind">, parts: Part[]): Concept {
  // What is defined inside a function is part of its body.
  const functions = new Set(
    parts.filter(({ kind }) => kind === "function" || kind === "method").map(targetOf),
  );
  const exposed = parts.filter(
    (part) =>
      !part.symbol?.includes(".") ||
      !functions.has(targetOf(part).replace(/\.[^.]*$/, "")) ||
      part.kind === "method",
  );
  return {
    ...heading,
    files: unique(parts.map(({ path }) => path)),
    symbols: unique(parts.filter(({ symbol }) => symbol).map(targetOf)),
    contract: checksum(exposed.map(({ contract }) => contract).sort()),
  };
}

function targetOf({ path, symbol }: Part): string {
  return `${path}#${symbol}`;
}

function compare(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
