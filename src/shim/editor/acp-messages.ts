// As much of the Agent Client Protocol, which is JSON-RPC, as the shim reads. All else in a message passes through.
import * as z from "zod";
import { objectOn } from "./lines.ts";

const idSchema = z.union([z.string(), z.number()]);
const fieldsSchema = z.looseObject({
  sessionId: z.string().nullish(),
  cwd: z.string().nullish(),
  requestId: idSchema.nullish(),
});
const messageSchema = z
  .looseObject({
    id: idSchema,
    method: z.string(),
    params: fieldsSchema.nullable(),
    result: fieldsSchema.nullable(),
  })
  .partial();

export type RequestId = z.infer<typeof idSchema>;

/** A request has an id and a method, a notification only a method, and a response only an id. */
export type AcpMessage = z.infer<typeof messageSchema>;

export function messageOn(line: string): AcpMessage | undefined {
  return messageSchema.safeParse(objectOn(line)).data;
}

export function lineOf(message: AcpMessage): string {
  return JSON.stringify({ jsonrpc: "2.0", ...message });
}
