// From a session's history to the messages that its model is sent.

import { truncate } from "../../core/text.ts";
import type { ChatMessage, ModelToolCall } from "../../model/model.ts";
import type { RecordedStep, SessionMessage } from "../../store/record.ts";
import { ACT } from "./act.ts";
import { replayOf } from "./history.ts";

const FOLDED_LENGTH = 120;

export interface HistoryEntries {
  turns: readonly RecordedStep[];
  messages: readonly SessionMessage[];
}

/** How much of the history is shortened or left out, each by the number of the last reply that is. */
export interface Folding {
  foldedThrough: number;
  droppedThrough: number;
  pins: string;
}

/**
 * The messages to send. What the user said is never folded or dropped. Notes come first, so that the goal has
 * the last word.
 */
export function conversationOf({ turns, messages }: HistoryEntries, folding: Folding): ChatMessage[] {
  const saidAfter = (step: number): ChatMessage[] =>
    messages
      .filter(({ afterStep }) => afterStep === step)
      .sort((a, b) => Number(b.kind === "notes") - Number(a.kind === "notes"))
      .map(({ text }) => ({ role: "user", text }));
  const lastDropped = turns.findLast(({ reply }) => reply <= folding.droppedThrough);
  const reminders = [lastDropped && `[Steps 1 to ${lastDropped.step} are no longer shown.]`, folding.pins];
  return [
    ...saidAfter(0),
    ...reminders.flatMap((text): ChatMessage[] => (text ? [{ role: "user", text }] : [])),
    ...repliesIn(turns).flatMap((steps) => [
      ...exchangeOf(steps, folding),
      ...steps.flatMap(({ step }) => saidAfter(step)),
    ]),
  ];
}

export function repliesIn(turns: readonly RecordedStep[]): [RecordedStep, ...RecordedStep[]][] {
  const replies: [RecordedStep, ...RecordedStep[]][] = [];
  for (const turn of turns) {
    const last = replies.at(-1);
    if (last?.[0].reply === turn.reply) last.push(turn);
    else replies.push([turn]);
  }
  return replies;
}

/** One reply of the model's, and what came of it. */
export function exchangeOf(
  steps: [RecordedStep, ...RecordedStep[]],
  { foldedThrough, droppedThrough }: Folding,
): ChatMessage[] {
  const [{ reply }] = steps;
  if (reply <= droppedThrough) return [];
  const shown = reply <= foldedThrough ? steps.map(fold) : steps;
  const calls = shown.flatMap(callOf);
  return [
    { role: "assistant", text: shown[0]?.text ?? "", calls, echo: replayOf(steps[0]).echo },
    ...shown.map((turn): ChatMessage => {
      const { callId } = replayOf(turn);
      const isError = turn.eventType !== "ok" && turn.eventType !== "completed";
      return callId
        ? { role: "tool", callId, text: turn.output, isError }
        : { role: "user", text: turn.output };
    }),
  ];
}

function callOf(turn: RecordedStep): ModelToolCall[] {
  const { callId, malformed } = replayOf(turn);
  if (!callId) return [];
  const written = JSON.stringify({ cmd: turn.toolCmd, stdin: turn.toolStdin ?? undefined });
  return [malformed ?? { id: callId, name: ACT.name, arguments: written }];
}

/** Shortens a step. A long stdin is left out, not cut: a small model would copy the cut form into its next file. */
function fold(turn: RecordedStep): RecordedStep {
  const { toolCmd, toolStdin, output, text } = turn;
  const dropsStdin = (toolStdin?.length ?? 0) > FOLDED_LENGTH;
  const lines = output.trimEnd().split("\n");
  const keyLine = truncate((turn.eventType === "tool_error" ? lines.at(-1) : lines[0]) ?? "", FOLDED_LENGTH);
  const isShort = output.length <= FOLDED_LENGTH && !dropsStdin;
  return {
    ...turn,
    text: truncate(text, FOLDED_LENGTH),
    toolCmd: toolCmd && truncate(toolCmd, 2 * FOLDED_LENGTH),
    toolStdin: dropsStdin ? null : toolStdin,
    output: isShort
      ? output
      : `[folded: ${dropsStdin ? "its stdin, and " : ""}${lines.length} lines] ${keyLine}`,
    replay: { ...replayOf(turn), malformed: undefined },
  };
}
