// A pause is a wait for the agent's user, with work that may be half done. Such work is never taken into another tree.
import * as z from "zod";

export const pauseSchema = z.enum([
  "question", // It has asked, in its last message or with a tool.
  "permission", // A permission prompt is open.
  "interrupted", // Its turn was cut short, by its user or by a failure.
]);
export type Pause = z.infer<typeof pauseSchema>;
