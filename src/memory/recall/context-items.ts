// What comes back with a prompt.

export type Effect = "helped" | "hurt" | "unknown";

export interface ContextItem {
  kind: "thread" | "pin" | "memory" | "observation" | "summary";
  /** Its id; a pin's key; a summary's session. */
  ref: string;
  /** The item as the agent reads it. */
  text: string;
  /** Why it was chosen or left out, in words for the user. */
  why: string;
}

export interface Context {
  /** Exactly what is sent. Empty if nothing is useful. */
  text: string;
  items: ContextItem[];
  /** What was considered and left out. */
  omitted: Omit<ContextItem, "text">[];
}
