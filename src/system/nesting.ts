// TETHER_WRAPPED marks everything that a coordinated child starts. It names the session, its shim,
// and the lineage of a command that is itself nested.
import { TetherError } from "../core/errors.ts";
import type { ProcessIdentity } from "../intents/intent.ts";
import { lineageIn } from "../intents/subagents.ts";
import { isAlive, ownIdentity } from "./processes.ts";

export function wrappedVariable(
  session: string,
  lineage: string[] = [],
  { pid, started }: ProcessIdentity = ownIdentity(),
): { TETHER_WRAPPED: string } {
  return { TETHER_WRAPPED: [session, pid, started, ...lineage].join("/") };
}

export function isWrapped(): boolean {
  return Boolean(process.env.TETHER_WRAPPED);
}

export function refuseIfWrapped(command: string): void {
  if (isWrapped())
    throw new TetherError(
      `\`${command}\` is the user's decision, so it does not run inside a wrapped command. They can run it in another terminal.`,
    );
}

/** The session to join. A variable that has outlived its shim, as in a tmux server, joins nothing. */
export function outerSession(): string | undefined {
  const [session, pid, started = ""] = process.env.TETHER_WRAPPED?.split("/") ?? [];
  return isAlive({ pid: Number(pid), started }) ? session : undefined;
}

/** The lineage of a command in this worktree, if it is nested: it is then a subagent of the outer one. */
export function nestedLineage(worktree: string): string[] | undefined {
  return outerSession()
    ? lineageIn(worktree, process.env.TETHER_WRAPPED?.split("/").slice(3) ?? [])
    : undefined;
}

/** The environment for an agent that this process asks one question, with no tools. It is no part of any session. */
export function oneShotVariables(): NodeJS.ProcessEnv {
  const { pid, started } = ownIdentity();
  return { TETHER_ONE_SHOT: [pid, started].join("/"), TETHER_WRAPPED: undefined };
}

/**
 * Whether this process is such an agent: only while the asker lives, and never inside a session, so that a stray
 * variable turns off no guard.
 */
export function isOneShot(): boolean {
  const [pid, started] = process.env.TETHER_ONE_SHOT?.split("/") ?? [];
  return Boolean(started) && !isWrapped() && isAlive({ pid: Number(pid), started: started ?? "" });
}
