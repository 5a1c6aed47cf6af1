// A forgotten plan's words are blanked out of its log entries. Such an entry keeps its hash, so the chain and any head
// that was noted elsewhere stand. It no longer matches that hash, and a later `forget` entry vouches for it instead.
import { isDeepStrictEqual } from "node:util";
import type { Plan } from "../plan.ts";
import type { StoredEntry } from "./entry.ts";

export const FORGOTTEN = "[forgotten]";
export const FORGOTTEN_PLAN: Plan = { summary: FORGOTTEN, steps: [] };

/** The detail of a `forget` entry. `blanked` has, by `seq`, what each entry hashes to now that it is blank. */
export type ForgetDetail = { blanked: Record<string, string> };

/** The entry without its plan, or without the evidence that names what the plan claimed. Undefined if it has neither. */
export function blankEntry(entry: StoredEntry): StoredEntry | undefined {
  const { plan, claimant, blocked_by } = (entry.detail ?? {}) as Record<string, unknown>;
  if (!plan && !blocked_by) return undefined;
  const detail = plan
    ? { ...(claimant ? { claimant } : {}), plan: FORGOTTEN_PLAN, claims: [] }
    : { blocked_by };
  return { ...entry, message: FORGOTTEN, detail };
}

export function isBlank(entry: StoredEntry): boolean {
  return isDeepStrictEqual(entry, blankEntry(entry));
}

/** The entries that this one vouches for, each as its `seq` and what it should hash to. */
export function vouchedFor({ event, detail }: StoredEntry): [seq: number, hash: string][] {
  const blanked = event === "forget" ? (detail as Partial<ForgetDetail> | null)?.blanked : undefined;
  return Object.entries(blanked ?? {}).map(([seq, hash]) => [Number(seq), hash]);
}
