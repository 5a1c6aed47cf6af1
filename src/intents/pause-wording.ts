// What a user reads about a pause, in a terminal and on the dashboard, whose page must not load a schema.
import type { Pause } from "./pause.ts";

export const WAITING_FOR: Record<Pause, string> = {
  question: "waiting for its user's answer",
  permission: "waiting for its user's permission",
  interrupted: "interrupted, and waiting for its user",
};
