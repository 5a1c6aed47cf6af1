import * as z from "zod";

/** A process. Its pid alone could be reused, so `started` has its start time and its PID namespace. */
export const processIdentitySchema = z.object({ pid: z.int().positive(), started: z.string() });
export type ProcessIdentity = z.infer<typeof processIdentitySchema>;
