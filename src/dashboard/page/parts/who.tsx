import type { JSX } from "preact";
import { Id, Meta } from "./words.tsx";

/** What the page needs to say which intent is meant, and whose it is. */
export interface IntentIdentity {
  id: string;
  summary: string;
  agent: string;
  developer?: string | null;
  branch: string | null;
  worktree: string;
}

export function Who({ is: { id, agent, developer, branch, worktree } }: { is: IntentIdentity }): JSX.Element {
  return <Meta of={[developer, agent, branch ?? worktree.split("/").at(-1), <Id key="id" of={id} />]} />;
}

/** Takes the focus to the intent's row, where its buttons are. */
export function goToIntent(id: string): void {
  document.getElementById(`intent-${id}`)?.focus();
}
