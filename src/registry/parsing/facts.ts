import { bagOf, termIdsIn } from "../terms.ts";
import type { LocatedDefinition } from "./definitions.ts";
import type { Facts } from "./jobs.ts";

export function factsOf(source: string, definitions: LocatedDefinition[]): Facts {
  return {
    definitions: definitions.map(({ node, ...definition }) => ({
      ...definition,
      lines: node.endPosition.row - node.startPosition.row + 1,
    })),
    terms: bagOf(termIdsIn(source)),
    lines: source.split("\n").length,
  };
}
