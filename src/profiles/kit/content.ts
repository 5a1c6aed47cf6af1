import * as z from "zod";

const partsSchema = z.array(z.object({ type: z.string(), text: z.string().optional() }));

/** The text of a message or a tool's result, which is a string or a list of parts. A picture is only named. */
export function textOf(content: unknown): string {
  if (typeof content === "string") return content;
  const parts = partsSchema.safeParse(content).data ?? [];
  return parts.map(({ type, text }) => text ?? `[${type}]`).join("\n");
}
