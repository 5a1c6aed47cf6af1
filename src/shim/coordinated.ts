// Runs a wrapped command that needs the master: an agent, or a command with a plan or gates.

import { basename } from "node:path";
import { isatty } from "node:tty";
import { v4 as uuid } from "uuid";
import * as z from "zod";
import { wakeWorker } from "../memory/worker/wake.ts";
import type { Agent } from "../profiles/classify.ts";
import { MasterClient, noTeam } from "../protocol/client.ts";
import { holdTimeoutOf } from "../session/admission/hold.ts";
import { awaitLastReport } from "../session/admission/reporter.ts";
import { Journal } from "../session/journal/journal.ts";
import { Session } from "../session/session.ts";
import { describeConflict, describeUnmerged, UNTRUSTED } from "../session/user-messages.ts";
import type { Command } from "../system/executable.ts";
import { portVariable } from "../system/git/worktree-record.ts";
import { openLogger } from "../system/logger.ts";
import { isWrapped, nestedLineage, outerSession, wrappedVariable } from "../system/nesting.ts";
import { createScratchFolder, removeScratchFolder } from "../system/scratch-folder.ts";
import { loadSettings } from "../system/settings/settings.ts";
import { lendToken } from "../system/settings/team/token-loan.ts";
import { tellUser } from "../system/stdio.ts";
import type { Workspace } from "../system/workspace.ts";
import { type Child, type ExitStatus, startChild } from "./child.ts";
import type { AgentPipes, Editor } from "./editor/editor.ts";
import { WrapGates } from "./gates.ts";
import { ShimHoldDisplay } from "./hold-display.ts";
import { serveHooks } from "./hooks/endpoint.ts";
import { landAtExit, landingTermsOf } from "./landing.ts";
import { outcomeOf, outcomeOfFailure } from "./outcome.ts";
import { keepHeapSmall } from "./small-heap.ts";
import type { WrapOptions } from "./wrap.ts";

/** How long a refused agent has before SIGTERM. It usually ends by itself, and if headless prints its result. */
const TIME_TO_END_MS = 1000;
const TIME_TO_SIGKILL_MS = 3000;
const SHIM_KILLED =
  "tether: `tether wrap` was killed, so its command was stopped before it could change anything more.\n";

export interface CoordinatedRun extends WrapOptions {
  workspace: Workspace;
  command: Command;
  agent: Agent | undefined;
  headless: boolean;
  editor: Editor | undefined;
  isHousekeeping: boolean;
}

/** Runs the command to its end. Everything that can be known to fail is tried before the command starts. */
export async function runCoordinated(run: CoordinatedRun): Promise<ExitStatus> {
  const { workspace, agent, plan, headless, editor } = run;
  // A shim uses most schemas once or twice, which is less than it takes for compiling them to pay.
  z.config({ jitless: true });
  keepHeapSmall();
  const settings = await loadSettings(workspace);
  const log = openLogger(workspace, "shim");
  // A plain command with only gates claims nothing, and agents that it starts are sessions of their own.
  const isCoordinated = agent !== undefined || plan !== undefined;
  const terms = run.land && !run.isHousekeeping ? await landingTermsOf(run, workspace) : undefined;
  const master = new MasterClient(workspace, isCoordinated || terms ? undefined : noTeam);
  // It still needs the master, which makes the database for its record.
  await (isCoordinated ? master.request("prepare", { worktree: workspace.worktree }) : master.connect());

  const ownId = uuid();
  const sessionId = outerSession() ?? ownId;
  const lineage = nestedLineage(workspace.worktree);
  const name = agent?.profile.name ?? basename(run.command.file);
  // A nested command shares the outer one's intents, but has a record of its own.
  const journal = new Journal({
    workspace,
    id: ownId,
    agent: name,
    cwd: process.cwd(),
    settings,
    takesPrompts: agent !== undefined,
    log,
  });
  const scratchFolder = createScratchFolder();
  const display = new ShimHoldDisplay({
    offersOverrides: !isWrapped(),
    canReplan: agent !== undefined,
    master,
    worktree: workspace.worktree,
    editor: headless ? undefined : editor,
  });
  const session = new Session({
    master,
    workspace,
    session: sessionId,
    lineage,
    agent: name,
    editsAreSeen: agent !== undefined,
    argv: [run.command.file, ...run.command.args],
    hasTerminal: isatty(0) && isatty(2) && !isWrapped(),
    scratchFolder,
    holdTimeoutMs: holdTimeoutOf(settings, { headless }),
    settings: { ...settings, onConflict: run.onConflict ?? settings.onConflict },
    headless,
    display,
    log,
    memory: () => journal.memory,
    onTurnEnded: (lastMessage, gates) => journal.turnEnded(lastMessage, gates === "exhausted"),
    onFailure: () => display.child && endChild(display.child),
  });
  // No hook of Claude Code's or Codex's says that a permission prompt has been answered.
  if (display.keys) display.keys.onAnswer = () => session.userAnswered("permission");
  const wrapped = wrappedVariable(sessionId, lineage);
  const gateEnv = { ...process.env, ...wrapped };
  const gates = new WrapGates({ run, settings, workspace, env: gateEnv, session, display, journal });

  const landing = terms && (await session.landOn(terms));

  const loan = await lendToken();
  let status: ExitStatus | undefined;
  try {
    journal.begin(plan?.summary);
    await gates.install();
    const guard = agent
      ? await agent.profile.installGuard({
          ...agent.command,
          args: (await editor?.completeArguments?.(agent.command.args)) ?? agent.command.args,
          workspace,
          session,
          journal,
          conversationId: ownId,
          headless,
          editor,
          transcriptTimeoutMs: settings.transcriptTimeoutMs,
          scratchFolder,
          serveHooks: (handler) => serveHooks(handler, log),
          log,
        })
      : undefined;
    if (plan) {
      const { handoffs, notices } = await session.start(plan);
      for (const handoff of handoffs)
        if (!handoff.waitedFor && !handoff.isInTree) display.note(describeUnmerged(handoff));
      for (const notice of notices) display.note(`working near ${describeConflict(notice)}`);
    }
    if (agent) await landing?.takeUpRejection();

    const env = loan.environment({
      ...process.env,
      ...portVariable(workspace.worktree),
      ...guard?.env,
      ...(isCoordinated && wrapped),
    });
    const toEditor =
      editor && guard && ((pipes: AgentPipes) => editor.connect(pipes, guard, loan.environment(process.env)));
    let child = startChild(guard?.command ?? run.command, env, SHIM_KILLED, display.keys, toEditor);
    display.child = child;
    if (!headless && !editor) display.tui = guard;
    if (isCoordinated && !run.isHousekeeping && settings.untrustedCommands.length > 0)
      display.note(UNTRUSTED);
    guard?.started();
    status = await child.exited;
    while (guard?.followUp && "code" in status && !session.failure) {
      // The guard may wait out a hold first, and then the terminal is the shim's.
      display.child = undefined;
      const next = await guard.followUp(status.code);
      if (!next) break;
      child = startChild(next, env, SHIM_KILLED, display.keys);
      display.child = child;
      status = await child.exited;
    }
    await editor?.close();
    await guard?.close();
    await awaitLastReport(session.finishCalls(), master);
    if (session.failure) throw session.failure;
    status = await gates.judge(status, child.wasInterrupted());
    if (landing) {
      const hasQuit = agent !== undefined && (!headless || child.wasInterrupted());
      status = await landAtExit(landing, status, { hasQuit });
    }
    journal.end(outcomeOf(status));
    if (journal.hasGaps)
      tellUser(
        `not all of this session could be recorded. The cause is in ${workspace.stateFolder}/logs/shim.log.`,
      );
    return status;
  } catch (error) {
    journal.end(outcomeOfFailure(error));
    throw error;
  } finally {
    const succeeded = status !== undefined && "code" in status && status.code === 0 && !session.failure;
    await awaitLastReport(session.close(succeeded ? "finished" : "interrupted"), master);
    wakeWorker(workspace, log);
    gates.close();
    loan.end();
    const removal = await landing?.cleanUp();
    if (removal) tellUser(removal);
    master.close();
    removeScratchFolder(scratchFolder);
  }
}

function endChild(child: Child): void {
  setTimeout(() => child.terminate(), TIME_TO_END_MS);
  setTimeout(() => child.kill("SIGKILL"), TIME_TO_END_MS + TIME_TO_SIGKILL_MS);
}
