// What a local master says to a team master, over ws at `LINK_PATH`, with its token as a bearer.
// Frames are those of the local protocol.
import * as z from "zod";
import { forgottenPlanSchema } from "../intents/forgotten-plan.ts";
import { intentSchema } from "../intents/intent-schema.ts";
import { logAuditSchema, numberedLogEntrySchema } from "../intents/log/entry.ts";
import { busySchema } from "../intents/verdict.ts";

/**
 * The protocol's version. Raise it when a message, a move or an intent changes in a way that the other end
 * would misread.
 */
export const TEAM_PROTOCOL = 2;
export const LINK_PATH = "/link";
export const MAX_TEAM_FRAME_BYTES = 4 * 1024 * 1024;

const name = (longest: number): z.ZodString =>
  z
    .string()
    .min(1)
    .max(longest)
    .regex(/^\P{Cc}*$/u);

/** The time by the database's clock. */
const clock = z.object({ now: z.number() });

export const teamOperations = {
  /** First on every connection. Fields may be added, and none changed, so any two releases can tell each other apart. */
  hello: {
    /** With a `repository`, a token that is not for it is refused, as by `enter`. */
    params: z.object({ protocol: z.int(), repository: name(300).optional() }),
    result: z.object({ protocol: z.int(), version: z.string(), member: z.string(), isAdmin: z.boolean() }),
  },
  /** Second on every connection. It takes out a lease, and starts the pushes of this site's intents. */
  enter: {
    params: z.object({
      repository: name(300),
      /** The clone's id. With the token's name it makes the site. */
      clone: z.string().regex(/^[0-9a-f]{12}$/),
      developer: name(64).nullable(),
      /** The link's id, which is the same over all connections of one local master. */
      link: z.uuid(),
    }),
    result: clock.extend({
      /** The team's id, which is the same on every replica of one database. */
      team: z.string(),
      site: z.string(),
      leaseMs: z.number().positive(),
      /** The site's live and unmerged intents. */
      intents: z.array(intentSchema),
    }),
  },
  /** Renews the lease, as a move does too. */
  renew: { params: z.object({}), result: clock },
  /**
   * Plays a move. A link numbers its moves, and one is played only if it is later than all before it. So a
   * move that is sent again, or that a lost connection delivers late, changes nothing: it is answered with
   * null.
   */
  play: {
    params: z.object({ serial: z.int().positive(), move: z.string(), params: z.unknown() }),
    result: z.object({ result: z.unknown() }).nullable(),
  },
  intents: {
    params: z.object({ countedOnly: z.boolean(), idPrefix: z.string().optional() }),
    result: z.array(intentSchema),
  },
  log: {
    params: z.object({ intent: z.string().optional(), limit: z.int().positive() }),
    result: z.array(numberedLogEntrySchema),
  },
  verifyLog: { params: z.object({}), result: logAuditSchema.or(busySchema) },
  /** Blanks an ended intent's plans. Asking again changes nothing. */
  forget: { params: z.object({ intent: z.string() }), result: forgottenPlanSchema },
};
export type TeamOperations = typeof teamOperations;

/**
 * The team master's one push: the site's intents that have changed since `enter` or the last push, whatever
 * their state now. What a move changed comes before its answer. Nobody is sent the rest: a verdict brings the
 * others' work that it needs.
 */
export const teamPushSchema = z.object({ changed: z.array(intentSchema) });
export type TeamPush = z.infer<typeof teamPushSchema>;
