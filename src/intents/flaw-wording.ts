import type { Flaw } from "./verdict.ts";

/** Each flaw as a user is told of it, to describe the work that has it. */
export const FLAWS: Record<Flaw, string> = {
  interrupted: "stopped half way",
  unanswered: "stopped on an unanswered question",
  failed_gates: "failed its gates",
  stashed: "in the stash",
};
