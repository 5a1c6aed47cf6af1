// The limits on subagents. The command line reads them too, so this file imports nothing.

/** The most that one session may be allowed. They all run in its process. */
export const MOST_SUBAGENTS = 20;
/** How often work that conflicts goes back to its subagent between two messages of its parent's. */
export const MOST_SEND_BACKS = 3;
