import * as z from "zod";
import { unique } from "./text.ts";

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
});
export type Claim = z.infer<typeof claimSchema>;

/** `path`, `path#Symbol` or `Symbol`. */
export function claimTarget({ path, symbol }: Claim): string {
  return [path, symbol].filter(Boolean).join("#");
}

export function claimKey(claim: Claim): string {
  return `${claim.action} ${claimTarget(claim)}`;
}

export function uniqueClaims(claims: readonly Claim[]): Claim[] {
  return [...new Map(claims.map((claim) => [claimKey(claim), claim])).values()];
}

/** The paths that the claims may write. */
export function claimedFiles(claims: readonly Claim[]): string[] {
  return unique(claims.flatMap(({ action, path }) => (path && action !== "use" ? [path] : [])));
}
