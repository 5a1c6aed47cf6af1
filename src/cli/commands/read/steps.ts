// A session's record as `read` shows it, in lines and in JSON.
import { hasGap, shortId } from "../../../core/text.ts";
import type { Evidence, RecordedStep, SessionMessage, SessionRecord } from "../../../store/record.ts";
import type { SessionStore } from "../../../store/session-store.ts";
import type { OutputOptions } from "../../views/output.ts";
import { actionLines, asideLines, resultLines } from "../../views/step-view.ts";

const LINES_SHOWN = 12;
const ALL = Number.POSITIVE_INFINITY;

export interface ReadOptions extends OutputOptions {
  thinking?: boolean;
  full?: boolean;
}

/** What is recorded of one session, or of one stage of a pipeline. */
export interface SessionSteps {
  session: SessionRecord;
  turns: RecordedStep[];
  messages: SessionMessage[];
  evidence: Evidence[];
}

export function stepsOf({ turns }: SessionStore, session: SessionRecord, afterStep = 0): SessionSteps {
  const { id } = session;
  return {
    session,
    turns: turns.of(id, afterStep),
    messages: turns.messagesOf(id),
    evidence: turns.evidenceOf(id),
  };
}

export function describeSteps(
  { session, turns, messages, evidence }: SessionSteps,
  options: ReadOptions,
): string[] {
  const { doing } = session;
  const messagesAfter = (step: number | null): string[] =>
    messages.filter(({ afterStep }) => afterStep === step).flatMap((each) => messageLines(each, options));
  const lines = [
    ...messagesAfter(0),
    ...turns.flatMap((turn) => [
      ...openingLines(turn, options),
      ...evidence.filter(({ step }) => step === turn.step).flatMap((gate) => gateLines(gate, turn, options)),
      ...closingLines(turn, options),
      ...messagesAfter(turn.step),
    ]),
    ...(doing
      ? [
          ...openingLines(doing, options),
          ...closingLines({ eventType: "ok", output: "(still running)" }, options),
        ]
      : []),
    ...messagesAfter(null),
  ];
  return lines.length > 0 ? [...headingOf(session), ...lines, ""] : [];
}

export function headingOf({ id, stage }: SessionRecord): string[] {
  return stage ? [`stage ${stage} (${shortId(id)})`] : [];
}

export function messageLines({ kind, text, afterStep }: SessionMessage, options: ReadOptions): string[] {
  return asideLines(afterStep === null ? `${kind}, not yet read` : kind, text, mostOf(options));
}

export function openingLines(turn: RecordedStep, options: ReadOptions): string[] {
  const cmd = turn.toolCmd ?? (turn.eventType === "nudge" ? null : "(no tool)");
  return [
    ...asideLines("thinks", options.thinking ? turn.thinking : "", ALL),
    ...actionLines({ ...turn, cmd }, mostOf(options)),
    ...asideLines("stdin", turn.toolStdin ?? "", mostOf(options)),
  ];
}

/** The gate's step has what the agent was told of a failure, which may be only a part. */
export function gateLines(gate: Evidence, turn: RecordedStep, options: ReadOptions): string[] {
  const isWanted = options.full && gate.outcome !== "passed" && hasGap(turn.output);
  return [
    ...asideLines(`gate ${gate.outcome}`, gate.command, mostOf(options)),
    ...asideLines("prints", isWanted ? gate.output : "", ALL),
  ];
}

export function closingLines(
  { eventType, output }: Pick<RecordedStep, "eventType" | "output">,
  options: ReadOptions,
): string[] {
  return resultLines({ event: eventType, output }, mostOf(options));
}

/** The keys here and below are public, and are the names of the tables' columns. */
export function jsonOfSteps(recorded: SessionSteps[], options: ReadOptions): object {
  return {
    turns: recorded.flatMap(({ session, turns }) => turns.map((turn) => turnJson(session, turn, options))),
    messages: recorded.flatMap(({ session, messages }) => messages.map((each) => messageJson(session, each))),
    evidence: recorded.flatMap(({ session, evidence }) => evidence.map((gate) => gateJson(session, gate))),
  };
}

export function actionJson(session: SessionRecord, turn: RecordedStep, { thinking }: ReadOptions): object {
  const { step, toolCmd, toolStdin, text, at } = turn;
  return rowOf(session, at, {
    step,
    tool_cmd: toolCmd,
    tool_stdin: toolStdin,
    text,
    ...(thinking && { thinking: turn.thinking }),
  });
}

export function turnJson(session: SessionRecord, turn: RecordedStep, options: ReadOptions): object {
  return {
    ...actionJson(session, turn, options),
    event_type: turn.eventType,
    output: turn.output,
    input_tokens: turn.inputTokens,
    output_tokens: turn.outputTokens,
    duration_ms: turn.durationMs,
  };
}

export function messageJson(session: SessionRecord, { kind, text, afterStep, at }: SessionMessage): object {
  return rowOf(session, at, { kind, text, after_step: afterStep });
}

export function gateJson(session: SessionRecord, gate: Evidence): object {
  const { step, command, outcome, exitCode, output, tree, durationMs, at } = gate;
  return rowOf(session, at, {
    step,
    command,
    outcome,
    exit_code: exitCode,
    output,
    tree,
    duration_ms: durationMs,
  });
}

function rowOf({ id }: SessionRecord, at: number, columns: object): object {
  return { session_id: id, ...columns, at: new Date(at).toISOString() };
}

function mostOf({ full }: ReadOptions): number {
  return full ? ALL : LINES_SHOWN;
}
