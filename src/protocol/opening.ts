// The part of the protocol that comes before an agent starts. A client loads the rest when it first asks for more.
import * as z from "zod";
import { processIdentitySchema } from "../intents/process-identity.ts";
import { membershipSchema } from "../system/settings/team/membership.ts";

/** The protocol's version. Raise it when a message changes in a way that the other end would misread. */
export const PROTOCOL = 5;

export const openingOperations = {
  /** First on every connection. Its shape never changes, so any two releases can tell each other apart. */
  hello: {
    params: z.object({ protocol: z.int(), process: processIdentitySchema }),
    result: z.object({ protocol: z.int(), version: z.string(), process: processIdentitySchema }),
  },
  /** Second on every connection: who asks, and the team master that they work through, if any. */
  join: { params: z.object({ user: z.string(), team: membershipSchema.nullable() }), result: z.null() },
  /**
   * Starts on a worktree's index, to have it ready for the first plan. Fails if a team master is unreachable.
   */
  prepare: { params: z.object({ worktree: z.string() }), result: z.null() },
};

/**
 * The master's one push: an intent's wait has changed, or it has a notice. It carries no verdict, so a lost
 * one loses nothing.
 */
export const wakeFrameSchema = z.object({ wake: z.string() });
