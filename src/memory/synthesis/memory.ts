// What synthesis makes of traces: observations first, and then memories of those.

export const MEMORY_KINDS = ["decision", "failure", "fix", "convention", "fact"] as const;

export interface Memory {
  id: string;
  /** An observation is of one session. A memory gathers observations, and may be revised by later ones. */
  layer: "observation" | "memory";
  kind: (typeof MEMORY_KINDS)[number];
  title: string;
  text: string;
  /** The files that it is about, relative to the worktree, and the commit at which it was last true of them. */
  files: string[];
  commit: string | null;
  /** The session that it came from, or was last revised by. Null if that is gone, or it was imported. */
  sessionId: string | null;
  /** The ids of the events that it cites. */
  traces: string[];
  /** The ids of the observations that a memory was made of. */
  observations: string[];
  /** Whether the user has put it in their own words, which synthesis then leaves alone. */
  corrected?: boolean;
  createdAt: number;
  updatedAt: number;
}
