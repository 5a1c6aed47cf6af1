// Sets up one session's model, sandbox, tools and gates, and runs its loop.
import { basename, dirname } from "node:path";
import { Verification } from "../gates/verification.ts";
import type { FinishedCall } from "../memory/episodes/capture.ts";
import type { Model } from "../model/model.ts";
import { keyVariables } from "../model/open-model.ts";
import type { RecordedStep, SessionOutcome, SessionRecord } from "../store/record.ts";
import { wrappedVariable } from "../system/nesting.ts";
import { pathWithin } from "../system/paths.ts";
import { openSandbox, type Sandbox } from "../system/sandbox/sandbox.ts";
import type { RunEvent } from "./api.d.ts";
import type { Budget } from "./budget.ts";
import type { Coordination } from "./coordination.ts";
import type { HarnessJob } from "./job.ts";
import { framing } from "./loop/act.ts";
import { Actor } from "./loop/actor.ts";
import { SessionHistory } from "./loop/history.ts";
import { Loop } from "./loop/loop.ts";
import { compileOutputSchema } from "./output-schema.ts";
import { SKILL_FILE } from "./skills/skill.ts";
import { isReplay, pipelineSpecSchema, policyOf, type RunSpec, runSpecsOf } from "./spec.ts";
import { modelAt } from "./start.ts";
import type { Subagents } from "./subagents/subagents.ts";
import type { PreparedCall, ToolResult } from "./tools/tool.ts";
import { openTools } from "./tools/toolbox.ts";

/**
 * The limit on a tool's output, in characters. In a small context it is less, so that one output takes about
 * a quarter.
 */
const LONGEST_OUTPUT = 16_000;

export interface RunningJob extends HarnessJob {
  coordination: Coordination;
  budget: Budget | undefined;
  emit(event: RunEvent): void;
  signal: AbortSignal;
}

interface SessionParts {
  session: SessionRecord;
  spec: RunSpec;
  sandbox: Sandbox;
  model: Model;
  subagents: Subagents | undefined;
  longestOutput: number;
}

/** Runs the job's root, or one of its stages. Rejects on abort, and on any failure but the loop's own. */
export async function runSession(
  running: RunningJob,
  session: SessionRecord,
  spec: RunSpec,
): Promise<SessionOutcome> {
  const { workspace, cwd, settings, coordination, emit } = running;
  emit({ type: "session", id: session.id, stage: session.stage, model: spec.model });
  const sandbox = await openSandbox({
    policy: policyOf(spec),
    workspace,
    cwd,
    env: { ...process.env, ...wrappedVariable(coordination.sessionId, coordination.lineage) },
    extraPath: spec.skill?.bin ? [spec.skill.bin] : [],
    protectedPaths: setUpFilesOf(running),
    protectsRefs: isReplay(running.root),
    secretVariables: keyVariables(settings.endpoints),
    // Every job has been through `checkRunnable`.
    isProven: true,
  });
  let subagents: Subagents | undefined;
  try {
    const model = modelAt(running, spec.model);
    const parts = { session, spec, sandbox, longestOutput: Math.min(LONGEST_OUTPUT, model.contextTokens) };
    // A replay has no intent, so nothing would coordinate its subagents.
    if (spec.subagents && !isReplay(running.root)) {
      const { Subagents } = await import("./subagents/subagents.ts");
      subagents = new Subagents(running, { ...parts, protectedPaths: setUpFilesOf(running) });
    }
    return await runLoop(running, { ...parts, model, subagents });
  } finally {
    await Promise.resolve(subagents?.close()).finally(() => sandbox.close());
  }
}

async function runLoop(running: RunningJob, parts: SessionParts): Promise<SessionOutcome> {
  const { records, root, workspace, cwd, settings, originals, customTools, coordination, emit, signal } =
    running;
  const { session, spec, sandbox, model, subagents, longestOutput } = parts;
  const { sessions, notes } = records;
  const { id } = session;
  const isReadOnly = spec.policy.mode === "read-only";
  const memory = coordination.beginSession(session);
  const history = new SessionHistory({
    store: sessions.turns,
    sessionId: id,
    inboxId: root.id,
    originals,
    onMessage: (text) => memory.hear(text),
  });
  const timeoutMs = settings.commandTimeoutMs;
  const tools = openTools(spec, customTools, { ...parts, records, cwd, isReadOnly, timeoutMs });

  coordination.session.verification =
    spec.gates.length === 0
      ? undefined
      : new Verification({
          commands: spec.gates,
          sandbox,
          workspace,
          timeoutMs: settings.gateTimeoutMs,
          onResults(results, tree) {
            const when = { tree, step: history.lastStep + 1, at: Date.now() };
            for (const result of results) sessions.turns.addEvidence(id, { ...result, ...when });
            memory.gatesRan(results, tree);
          },
        });
  const isLast =
    root.kind === "run" || pipelineSpecSchema.parse(root.spec).stages.at(-1)?.id === session.stage;
  const { notices, notes: recalled } = await coordination.admit({ mayChange: !isReadOnly, isLast }, signal);
  if (recalled) history.add("notes", recalled);
  if (notices) history.add("news", notices);
  if (subagents?.reminder) history.add("news", subagents.reminder);

  const outcome = await new Loop({
    model,
    system: framing(tools, spec.skill?.instructions, spec.outputSchema),
    history,
    actor: new Actor({
      session: coordination.session,
      mayBegin: isReadOnly ? undefined : coordination.treeIsKept,
      tools,
      longestOutput,
      hasUnreadMessages: () => history.hasUnreadMessages,
      checkResult: spec.outputSchema ? await compileOutputSchema(spec.outputSchema) : undefined,
      objectionToDone: async () => subagents?.objection ?? running.parent?.beforeDone(),
      onResult(turn, call, result) {
        notes.keep({
          kind: "output",
          sessionId: id,
          step: turn.step,
          key: turn.toolCmd ?? "",
          text: result.output,
        });
        memory.toolEnded(toolUseOf(turn, call, result, workspace.worktree));
      },
    }),
    maxSteps: spec.maxSteps,
    budget: running.budget,
    pins: () =>
      notes
        .pins(id)
        .map(({ key, value }) => `You pinned ${key}: ${value}`)
        .join("\n"),
    emit,
    signal,
  }).run();
  if (outcome.state !== "FAILED")
    memory.turnEnded(outcome.text, { waitsForAnswer: outcome.state === "WAITING_INPUT" });
  memory.end(outcome);
  return outcome;
}

function toolUseOf(
  { step, toolCmd }: RecordedStep,
  { effect, shell, reads }: PreparedCall,
  { output, failed = false, failedByExit }: ToolResult,
  worktree: string,
): FinishedCall {
  const within = (files: string[]): string[] =>
    failed ? [] : files.flatMap((file) => pathWithin(worktree, file) || []);
  const read = within(reads ? [reads] : []);
  const modified = within(effect.kind === "edit" ? effect.edits.map(({ file }) => file) : []);
  return {
    id: `step ${step}`,
    at: Date.now(),
    cmd: toolCmd ?? "",
    shell,
    read,
    modified,
    output,
    failed,
    failedByExit,
  };
}

/** The files that say how the work is judged, which the work must not change. */
function setUpFilesOf({ root, parent }: HarnessJob): string[] {
  if (parent) return parent.protectedPaths;
  const skills = runSpecsOf(root).flatMap(({ skill }) => skill?.path ?? []);
  const pipeline = root.kind === "pipeline" ? pipelineSpecSchema.parse(root.spec) : undefined;
  return [
    ...skills.map((path) => (basename(path) === SKILL_FILE ? dirname(path) : path)),
    ...(pipeline?.path ? [pipeline.path] : []),
    ...(pipeline?.stages.flatMap(({ schemaFile }) => schemaFile ?? []) ?? []),
  ];
}
