/** The agents that `tether wrap` knows, for a command that loads their profiles only if it has to. */
export async function knownAgents(): Promise<readonly string[]> {
  return (await import("../profiles/classify.ts")).PROFILE_NAMES;
}
