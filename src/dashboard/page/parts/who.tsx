import type { JSX } from "preact";
import type { Conflict } from "../../../intents/verdict.ts";
import { Id, Meta } from "./words.tsx";

export interface Colleague {
  id: string;
  summary: string;
  agent: string;
  developer?: string | null;
  branch: string | null;
  worktree: string;
}

export const STATE_OF_BLOCKER: Record<Conflict["activity"], string> = {
  working: "active",
  idle: "idle",
  queued: "held",
  unmerged: "unmerged",
};

export function Who({ is: { id, agent, developer, branch, worktree } }: { is: Colleague }): JSX.Element {
  return <Meta of={[developer, agent, branch ?? worktree.split("/").at(-1), <Id key="id" of={id} />]} />;
}

/** Takes the focus to the intent's row, where its buttons are. */
export function goToIntent(id: string): void {
  document.getElementById(`intent-${id}`)?.focus();
}
