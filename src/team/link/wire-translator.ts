// What is rewritten on the way to a team master, and back.
//   - Two machines can have a worktree at the same path, so a path goes with its site in front.
//   - A line's mark would confirm a guess at its text, so marks stay here and a handle goes in their place.
import { sampleMarks } from "../../intents/line-diff.ts";
import type { KeptMarksStore } from "./kept-marks-store.ts";

/** How to rewrite each field, by its name, at any depth. */
type Rewrites = Record<string, (value: never) => unknown>;

export class WireTranslator {
  private readonly outward: Rewrites;
  private readonly inward: Rewrites;

  constructor(site: string, marks: KeptMarksStore) {
    const prefix = `${site}:`;
    const withSite = (worktree: string): string => (worktree.startsWith("/") ? prefix + worktree : worktree);
    const withoutSite = (worktree: string): string =>
      worktree.startsWith(prefix) ? worktree.slice(prefix.length) : worktree;
    const keep = (list: string[]): string[] => (list.length > 0 ? [marks.keep(list)] : []);
    // An unknown handle stays, and so matches nothing: no marks at all would count as work that has landed.
    const restore = (handles: string[]): string[] =>
      sampleMarks(handles.flatMap((handle) => marks.find(handle) ?? handle));

    this.outward = { ...rewritesOf(withSite, keep), erased: () => [] };
    this.inward = rewritesOf(withoutSite, restore);
  }

  send<T>(value: T): T {
    return rewrite(value, this.outward) as T;
  }

  receive<T>(value: T): T {
    return rewrite(value, this.inward) as T;
  }
}

/** The handles in a value that has not been through `receive`. */
export function handlesIn(value: unknown): Set<string> {
  const handles = new Set<string>();
  const collect = (list: string[]): string[] => list.filter((handle) => handles.add(handle));
  rewrite(value, rewritesOf(String, collect));
  return handles;
}

function rewritesOf(
  rewritePath: (worktree: string) => string,
  marks: (list: string[]) => string[],
): Rewrites {
  return {
    worktree: rewritePath,
    unseenIn: (worktrees: string[]) => worktrees.map(rewritePath),
    wrote: marks,
    marks: (lists: string[][]) => lists.map(marks),
  };
}

function rewrite(value: unknown, rewrites: Rewrites): unknown {
  if (Array.isArray(value)) return value.map((item) => rewrite(item, rewrites));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, field]) => [
      key,
      Object.hasOwn(rewrites, key) ? rewrites[key]?.(field as never) : rewrite(field, rewrites),
    ]),
  );
}
