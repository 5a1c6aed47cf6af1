// A run's link to the master. A pipeline's stages share it, and so their claims.
import { TetherError } from "../core/errors.ts";
import { redact } from "../core/redaction.ts";
import { shortId, truncate } from "../core/text.ts";
import { type Plan, validatePlan } from "../intents/plan.ts";
import { OWN_AGENT } from "../intents/subagents.ts";
import { directWriter } from "../memory/episodes/memory-writer.ts";
import { type EarlierWork, earlierWork } from "../memory/episodes/resumption.ts";
import { SessionMemory } from "../memory/session-memory.ts";
import { MasterClient } from "../protocol/client.ts";
import { type HoldDisplay, holdTimeoutOf } from "../session/admission/hold.ts";
import { awaitLastReport } from "../session/admission/reporter.ts";
import type { SessionLanding } from "../session/landing/session-landing.ts";
import { Session } from "../session/session.ts";
import type { SessionOutcome, SessionRecord } from "../store/record.ts";
import { type Logger, openLogger } from "../system/logger.ts";
import { nestedLineage, outerSession } from "../system/nesting.ts";
import { createScratchFolder, removeScratchFolder } from "../system/scratch-folder.ts";
import type { HarnessJob } from "./job.ts";
import { isUnlanded, landingTermsOf, outcomeOfUnlanded } from "./landing.ts";
import { keepStartingTree } from "./replay/starting-tree.ts";
import { isReplay, pipelineSpecSchema } from "./spec.ts";

/**
 * The limit on a plan's summary. A goal may be a whole document, but its opening says what the work is, and
 * every edit is guarded anyway.
 */
const LONGEST_SUMMARY = 4000;
const LONGEST_STEP = 300;
const MOST_STEPS = 30;
/** A replay is told nothing of the work that it repeats, and nothing is learnt from work that does not land. */
const NO_MEMORY = { contextTokens: 0, synthesis: { mode: "off", dailyCalls: 0 } } as const;

export interface CoordinationOptions {
  display(master: MasterClient): HoldDisplay;
  isAttended: boolean;
  onFailure(failure: TetherError): void;
}

export class Coordination {
  readonly session: Session;
  /** The session that its intents and commands belong to: its own, or that of the agent that started it. */
  readonly sessionId: string;
  readonly lineage: string[] | undefined;
  readonly master: MasterClient;
  readonly holdTimeoutMs: number;
  /** Set by `prepareLanding`, if the job lands its work. */
  landing: SessionLanding | undefined;
  /** Resolves once the tree that the job starts on has been kept. That goes on while its model is first called. */
  treeIsKept: Promise<void> | undefined;
  private readonly job: HarnessJob;
  private readonly scratchFolder = createScratchFolder();
  private readonly log: Logger;
  /** The run, or the stage that is at work. */
  private current: { goal: string; memory: SessionMemory; earlier: EarlierWork } | undefined;

  constructor(job: HarnessJob, { display, isAttended, onFailure }: CoordinationOptions) {
    const { workspace, settings, root, cwd, parent } = job;
    this.job = job;
    this.log = openLogger(workspace, "shim");
    this.master = new MasterClient(workspace);
    this.sessionId = parent?.sessionId ?? outerSession() ?? root.id;
    // Subagents that share a worktree are still each other's colleagues.
    this.lineage = parent ? [shortId(root.id), ...parent.lineage] : nestedLineage(workspace.worktree);
    this.holdTimeoutMs = holdTimeoutOf(settings, { headless: !isAttended });
    this.session = new Session({
      master: this.master,
      workspace,
      session: this.sessionId,
      lineage: this.lineage,
      intentId: root.id,
      agent: OWN_AGENT,
      editsAreSeen: true,
      isReplay: isReplay(root),
      scratchFolder: this.scratchFolder,
      holdTimeoutMs: this.holdTimeoutMs,
      settings,
      headless: true,
      hasTerminal: isAttended,
      display: display(this.master),
      log: this.log,
      memory: () => this.current?.memory,
      onFailure,
    });
    this.session.moveTo(cwd);
  }

  async prepareLanding(): Promise<void> {
    const terms = await landingTermsOf(this.job, this.job.root);
    this.landing = terms && (await this.session.landOn(terms));
  }

  beginSession(session: SessionRecord): SessionMemory {
    const {
      records: { database },
      workspace,
      settings,
    } = this.job;
    const { log } = this;
    const about = { sessionId: session.id, rootId: session.rootId ?? undefined, takesPrompts: true };
    const memory = new SessionMemory({
      ...about,
      writer: directWriter(database, log),
      workspace,
      settings: isReplay(this.job.root) ? NO_MEMORY : settings,
      log,
    });
    const earlier = earlierWork(database, session, log);
    memory.begin(earlier);
    this.current = { goal: session.goal, memory, earlier };
    return memory;
  }

  /** Waits until work may begin, and returns what to tell the model. Work that can change nothing needs no plan. */
  async admit(
    { mayChange, isLast }: { mayChange: boolean; isLast: boolean },
    signal: AbortSignal,
  ): Promise<{ notices: string; notes: string }> {
    const { session, landing } = this;
    if (mayChange && !session.hasPlan && !isReplay(this.job.root))
      await session.start(planOf(this.job), signal);
    if (mayChange) await landing?.takeUpRejection();
    this.treeIsKept ??= keepStartingTree(this.job, { master: this.master, log: this.log, signal });
    // A stage that can mend nothing is sent nothing back, so the work lands after it.
    if (landing) landing.landsAtStop = mayChange && isLast;
    const notices = session.beginTurn();
    return { notices: session.hasPlan ? notices : "", notes: await this.recall() };
  }

  /** Lands what a job that has completed has left. Returns its outcome, which is a failure if that does not land. */
  async land(outcome: SessionOutcome, signal: AbortSignal): Promise<SessionOutcome> {
    const failure = outcome.state === "COMPLETED" && (await this.landing?.landAtExit(signal));
    if (this.landing) signal.throwIfAborted();
    return failure ? outcomeOfUnlanded(failure) : outcome;
  }

  /** Ends the intent, and cleans up after any landing. Returns what to tell the user of that. */
  async close(outcome: SessionOutcome): Promise<string | undefined> {
    const { state } = outcome;
    const { records, root } = this.job;
    const isFinished = state === "COMPLETED" || isUnlanded(outcome);
    const { session } = this;
    if (state !== "WAITING_INPUT") this.current?.memory.rest();
    const lastReport =
      state === "WAITING_INPUT"
        ? session.awaitInput()
        : session.close(isFinished ? "finished" : "interrupted");
    await awaitLastReport(lastReport, this.master);
    await this.treeIsKept;
    // A message that has just come needs the worktree.
    const isOver = state === "COMPLETED" && records.sessions.turns.undelivered(root.id).length === 0;
    const removal = isOver ? await this.landing?.cleanUp() : undefined;
    this.master.close();
    removeScratchFolder(this.scratchFolder);
    return removal;
  }

  /**
   * Memory's notes for the model. They come once, with the goal, and as they will be stored: a resumed run
   * replays them.
   */
  private async recall(): Promise<string> {
    if (!this.current || this.current.earlier.isResumed) return "";
    const { goal, memory, earlier } = this.current;
    memory.hear(goal);
    return redact(await memory.recall(goal, { withThread: earlier.isFirstStage }));
  }
}

/** The user's goal is the plan, and a pipeline's stages are its steps. */
function planOf({ root }: HarnessJob): Plan {
  const stages = root.kind === "pipeline" ? pipelineSpecSchema.parse(root.spec).stages : [];
  const steps = stages
    .filter(({ spec }) => spec.policy.mode !== "read-only")
    .slice(0, MOST_STEPS)
    .map(({ goal }) => truncate(goal, LONGEST_STEP));
  const plan = validatePlan({ summary: truncate(root.goal, LONGEST_SUMMARY), steps });
  if ("problem" in plan) throw new TetherError(`the goal is no plan: ${plan.problem}.`);
  return plan.value;
}
