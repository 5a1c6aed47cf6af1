// JSON text frames over ws, with one reply to each request. Any other frame is a push from the master.
import * as z from "zod";

export type Operations = Record<string, { params: z.ZodType; result: z.ZodType }>;
export type ParamsOf<Ops extends Operations, O extends keyof Ops> = z.infer<Ops[O]["params"]>;
export type ResultOf<Ops extends Operations, O extends keyof Ops> = z.infer<Ops[O]["result"]>;

export const requestFrameSchema = z.object({ id: z.int(), op: z.string(), params: z.unknown() });

export const replyFrameSchema = z.union([
  z.object({ id: z.int(), error: z.object({ message: z.string(), exitCode: z.int().min(1).max(255) }) }),
  z.object({ id: z.int(), result: z.unknown() }),
]);
