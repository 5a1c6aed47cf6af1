import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { v4 as uuid } from "uuid";
import { ExitCode, messageOf, TetherError } from "../core/errors.ts";
import type { Outcome } from "../core/record.ts";
import { MasterClient } from "../master/client.ts";
import type { Agent } from "../profiles/classify.ts";
import { Journal } from "../session/journal.ts";
import { Session } from "../session/session.ts";
import { describeConflict, describeUnmerged } from "../session/user-messages.ts";
import type { Command } from "../system/executable.ts";
import { openLogger } from "../system/logger.ts";
import { isWrapped, outerSession, wrappedVariable } from "../system/nesting.ts";
import { createScratchFolder, removeScratchFolder } from "../system/scratch-folder.ts";
import { loadSettings } from "../system/settings.ts";
import { openWorkspace } from "../system/workspace.ts";
import { type Child, type ExitStatus, startChild } from "./child.ts";
import { ShimHoldDisplay } from "./hold-display.ts";
import { serveHooks } from "./hook-endpoint.ts";
import type { WrapOptions } from "./wrap.ts";

const HEADLESS_HOLD_TIMEOUT_MS = 1800_000;
/** A refused agent usually ends by itself, and a headless one then prints its result. */
const TIME_TO_END_MS = 1000;
const TIME_TO_DIE_MS = 3000;
/** The master also notices that a shim has gone, so a slow goodbye need not keep the user waiting. */
const GOODBYE_MS = 5000;
const UNTRUSTED = "the commands in tether.yaml are ignored until you run `tether trust`.";
const SHIM_KILLED =
  "tether: `tether wrap` was killed, so its command was stopped before it could change anything more.\n";

export interface CoordinatedRun extends WrapOptions {
  command: Command;
  agent: Agent | undefined;
  headless: boolean;
}

/** Everything that can be known to fail is tried before the command starts. */
export async function runCoordinated(run: CoordinatedRun): Promise<ExitStatus> {
  const { agent, plan, headless } = run;
  const workspace = await openWorkspace();
  const settings = await loadSettings(workspace);
  const log = openLogger(workspace, "shim");
  const master = new MasterClient(workspace);
  await master.request("prepare", { worktree: workspace.worktree });

  const ownId = uuid();
  const sessionId = outerSession() ?? ownId;
  const name = agent?.profile.name ?? basename(run.command.file);
  // A nested command shares the outer one's intents, but has a record of its own.
  const journal = new Journal({ workspace, id: ownId, agent: name, cwd: process.cwd(), log });
  const scratchFolder = createScratchFolder();
  const display = new ShimHoldDisplay({ offersOverrides: !isWrapped(), master });
  const session = new Session({
    master,
    workspace,
    session: sessionId,
    agent: name,
    editsAreSeen: agent !== undefined,
    scratchFolder,
    holdTimeoutMs: settings.holdTimeoutMs ?? (headless ? HEADLESS_HOLD_TIMEOUT_MS : Number.POSITIVE_INFINITY),
    settings: { ...settings, onConflict: run.onConflict ?? settings.onConflict },
    headless,
    display,
    log,
    onFailure: () => display.child && endChild(display.child),
  });

  let status: ExitStatus | undefined;
  try {
    journal.begin(plan?.summary);
    const guard = agent
      ? await agent.profile.installGuard({
          ...agent.command,
          workspace,
          session,
          journal,
          conversationId: ownId,
          headless,
          transcriptTimeoutMs: settings.transcriptTimeoutMs,
          scratchFolder,
          serveHooks: (handler) => serveHooks(handler, log),
          log,
        })
      : undefined;
    if (plan) {
      const { handoffs, notices } = await session.start(plan);
      for (const handoff of handoffs) if (!handoff.waitedFor) display.note(describeUnmerged(handoff));
      for (const notice of notices) display.note(`working near ${describeConflict(notice)}`);
    }

    const env = { ...process.env, ...guard?.env, ...wrappedVariable(sessionId) };
    display.child = startChild(guard?.command ?? run.command, env, SHIM_KILLED, display.keys);
    if (!headless) display.tui = guard;
    if (guard && settings.untrustedCommands.length > 0) display.note(UNTRUSTED);
    guard?.started();
    status = await display.child.exited;
    while (guard?.followUp && "code" in status && !session.failure) {
      // The guard may wait out a hold first, and then the terminal is the shim's.
      display.child = undefined;
      const next = await guard.followUp(status.code);
      if (!next) break;
      display.child = startChild(next, env, SHIM_KILLED, display.keys);
      status = await display.child.exited;
    }
    await guard?.close();
    if (session.failure) throw session.failure;
    journal.end(outcomeOf(status));
    return status;
  } catch (error) {
    const wasHeld = error instanceof TetherError && error.exitCode === ExitCode.held;
    journal.end({ state: "FAILED", cause: wasHeld ? "held" : "error", text: messageOf(error) });
    throw error;
  } finally {
    const succeeded = status !== undefined && "code" in status && status.code === 0 && !session.failure;
    await Promise.race([session.close(succeeded ? "finished" : "interrupted"), sleep(GOODBYE_MS)]);
    master.close();
    removeScratchFolder(scratchFolder);
  }
}

function outcomeOf(status: ExitStatus): Outcome {
  if (!("code" in status))
    return { state: "FAILED", cause: "killed", text: `it was ended by signal ${status.signal}` };
  if (status.code === 0) return { state: "COMPLETED", text: "" };
  return { state: "FAILED", cause: "error", text: `it exited with status ${status.code}` };
}

function endChild(child: Child): void {
  setTimeout(() => child.kill("SIGTERM"), TIME_TO_END_MS);
  setTimeout(() => child.kill("SIGKILL"), TIME_TO_END_MS + TIME_TO_DIE_MS);
}
