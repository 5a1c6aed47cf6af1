// Where a session went wrong, cut down to what one small prompt can hold.

import { cutMiddle, truncate } from "../../core/text.ts";
import type { EventType, RecordedStep, SessionMessage } from "../../store/record.ts";
import type { TurnStore } from "../../store/turn-store.ts";

/** The kinds of incident, the most telling first. */
const KINDS = ["correction", "answer", "gate_fail", "loop_stall", "tool_error", "syntax_error"] as const;
const SAID_LENGTH = 800;
const OUTPUT_LENGTH = 400;
const COMMAND_LENGTH = 200;
/** A step further on than this is no longer taken for the remedy. */
const REMEDY_STEPS = 6;

export interface Incident {
  kind: (typeof KINDS)[number];
  /** The user's words, or the step's output. */
  text: string;
  /** The step that failed, or that the user spoke after. */
  command?: string;
  /** The commands that succeeded next. */
  then_worked?: string[];
  times: number;
}

export interface SessionFriction {
  /** The incidents, the most telling first, with repeats folded. */
  incidents: Incident[];
  count: number;
  /** The number of steps and messages, which grows whenever the session goes on. */
  progress: number;
}

export function frictionOf(store: TurnStore, sessionId: string): SessionFriction {
  const turns = store.of(sessionId);
  const messages = store.messagesOf(sessionId);
  const all = [
    ...messages.flatMap((message) => fromMessage(message, turns)),
    ...turns.flatMap((turn, index) => fromTurn(turn, turns.slice(index + 1, index + 1 + REMEDY_STEPS))),
  ];
  const incidents = folded(all).sort(
    (a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) || b.times - a.times,
  );
  return { incidents, count: all.length, progress: turns.length + messages.length };
}

function isFriction(kind: EventType | SessionMessage["kind"]): kind is Incident["kind"] {
  return KINDS.some((each) => each === kind);
}

function fromMessage({ kind, text, afterStep }: SessionMessage, turns: RecordedStep[]): Incident[] {
  if (!isFriction(kind)) return [];
  const before = turns.find(({ step }) => step === afterStep);
  return [{ kind, text: cutMiddle(text, SAID_LENGTH), command: before && commandOf(before), times: 1 }];
}

function fromTurn(turn: RecordedStep, following: RecordedStep[]): Incident[] {
  const { eventType: kind, output } = turn;
  if (!isFriction(kind)) return [];
  const worked = remediesFor(turn, following).flatMap((each) => commandOf(each) ?? []);
  const remedy = worked.length > 0 ? { then_worked: worked } : {};
  return [
    { kind, text: cutMiddle(output, OUTPUT_LENGTH, 0.35), command: commandOf(turn), ...remedy, times: 1 },
  ];
}

/**
 * The steps that mended a failure. For a gate, what was done before it passed; otherwise, the next success
 * with the same tool.
 */
function remediesFor(failed: RecordedStep, following: RecordedStep[]): RecordedStep[] {
  const isOk = ({ eventType }: RecordedStep): boolean => eventType === "ok";
  if (failed.eventType === "gate_fail") {
    const next = following.findIndex(
      ({ eventType }) => eventType === "completed" || eventType === "gate_fail",
    );
    return following[next]?.eventType === "completed" ? following.slice(0, next).filter(isOk).slice(-2) : [];
  }
  const toolOf = ({ toolCmd }: RecordedStep): string | undefined => toolCmd?.split(/\s/, 1)[0];
  return following.filter((turn) => isOk(turn) && toolOf(turn) === toolOf(failed)).slice(0, 1);
}

function commandOf({ toolCmd, toolStdin }: RecordedStep): string | undefined {
  if (toolCmd === null) return undefined;
  return truncate(
    toolStdin ? `${toolCmd} <<< ${toolStdin.slice(0, COMMAND_LENGTH)}` : toolCmd,
    COMMAND_LENGTH,
  );
}

/** Merges repeated incidents. The last of each is kept, as it is the one that a remedy follows. */
function folded(incidents: Incident[]): Incident[] {
  const distinct = new Map<string, Incident>();
  for (const incident of incidents) {
    const key = JSON.stringify([incident.kind, incident.command, incident.text]);
    distinct.set(key, { ...incident, times: (distinct.get(key)?.times ?? 0) + 1 });
  }
  return [...distinct.values()];
}
