import type { MasterClient } from "../../protocol/client.ts";

export type Choice = "continue" | "replan" | "cancel";

const REQUESTS = { continue: "allow", replan: "replan", cancel: "cancelHold" } as const;

/** The master then wakes the held session, as it does for `tether allow` in another terminal. */
export async function sendChoice(master: MasterClient, choice: Choice, intent: string): Promise<void> {
  await master.request(REQUESTS[choice], { idPrefix: intent });
}
