import * as z from "zod";

/** Whose an intent is, on a team master. One that is coordinated locally has none. */
export const originSchema = z.object({
  /** The name of the token that it was submitted with. This alone decides who owns it. */
  member: z.string(),
  /** What its user asked to be called. */
  developer: z.string(),
  /** One member's one clone. Only there can its files be read, or its process be found. */
  site: z.string(),
});
export type Origin = z.infer<typeof originSchema>;

/** The name to show. Anyone can choose any name, so one that differs from the token's is shown with it. */
export function nameOf({ member, developer }: Origin): string {
  return developer === member ? member : `${developer} (${member})`;
}

/** The member whose token a request came with. */
export interface TokenOwner {
  member: string | undefined;
  isAdmin: boolean;
}

/** Whether they may allow, replan or release it, from any of their clones. */
export function mayOverride({ member, isAdmin }: TokenOwner, { origin }: { origin: Origin | null }): boolean {
  return !origin || isAdmin || member === origin.member;
}

export function isSameSite(a: { origin: Origin | null }, b: { origin: Origin | null }): boolean {
  return a.origin?.site === b.origin?.site;
}
