import * as z from "zod";
import { unique } from "../core/text.ts";

/** What an intent will do to one file, folder or symbol. */
export const claimSchema = z.object({
  action: z.enum(["change", "create", "remove", "use"]),
  /** Relative to the worktree. Absent for a symbol that the repository does not define yet. */
  path: z.string().optional(),
  /** Dotted, such as `Reply.send`. Absent when only the path is known. */
  symbol: z.string().optional(),
  /** Covers everything under the path, because the claimant's edits cannot be seen. */
  whole: z.boolean().optional(),
  /** A manifest, lockfile, changelog or `shared_files` match, which everyone touches. */
  shared: z.boolean().optional(),
  /** Comes from a real edit, not from a plan. */
  seen: z.boolean().optional(),
  /** The declared concept that it falls in. */
  concept: z.string().optional(),
});
export type Claim = z.infer<typeof claimSchema>;

/** A concept that the user has named, which may span files. */
export const declaredConceptSchema = z.object({
  name: z.string().trim().min(1),
  /** Each is a path, a folder, a glob or `path#Symbol`. */
  targets: z.array(z.string().trim().min(1).max(1024)).min(1),
});
export type DeclaredConcept = z.infer<typeof declaredConceptSchema>;

/** `path`, `path#Symbol`, `Symbol`, or the name of a declared concept that is claimed as such. */
export function claimTarget({ path, symbol, concept }: Claim): string {
  return [path, symbol].filter(Boolean).join("#") || (concept ?? "");
}

export function claimKey(claim: Claim): string {
  return `${claim.action} ${claimTarget(claim)}`;
}

export function uniqueClaims(claims: readonly Claim[]): Claim[] {
  const byKey = new Map<string, Claim>();
  for (const claim of claims) {
    const key = claimKey(claim);
    byKey.set(key, byKey.get(key)?.seen ? { ...claim, seen: true } : claim);
  }
  return [...byKey.values()];
}

/** The paths that the claims may write. */
export function claimedFiles(claims: readonly Claim[]): string[] {
  return unique(claims.flatMap(({ action, path }) => (path && action !== "use" ? [path] : [])));
}
