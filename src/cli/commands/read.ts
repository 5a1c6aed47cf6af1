import type { Command } from "commander";
import { hasGap, shortId } from "../../core/text.ts";
import { withRecords } from "../../harness/records.ts";
import { nameForSession } from "../../harness/session-names.ts";
import { summaryOf } from "../../harness/summary.ts";
import type { Evidence, RecordedStep, SessionMessage, SessionRecord } from "../../store/record.ts";
import type { SessionStore } from "../../store/session-store.ts";
import { addJsonCommand } from "../declarations.ts";
import { sessionNamed } from "../names/recorded.ts";
import { type OutputOptions, print } from "../views/output.ts";
import { describeSession } from "../views/session-view.ts";
import { actionLines, asideLines, resultLines } from "../views/step-view.ts";

const LINES_SHOWN = 12;
const ALL = Number.POSITIVE_INFINITY;

interface ReadOptions extends OutputOptions {
  thinking?: boolean;
  full?: boolean;
}

/** All that is recorded of one session, or of one stage of a pipeline. */
interface SessionSteps {
  session: SessionRecord;
  turns: RecordedStep[];
  messages: SessionMessage[];
  evidence: Evidence[];
}

export function declare(program: Command): void {
  addJsonCommand(program, "read <work>", "show a session's steps", "read login --thinking")
    .option("--thinking", "include the model's reasoning")
    .option("--full", "show every line of each input and output")
    .action(read);
}

function read(name: string, options: ReadOptions): Promise<void> {
  return withRecords(process.cwd(), async (records) => {
    const { sessions } = records;
    const session = await sessionNamed(records, name, "look");
    const summary = summaryOf(sessions, session);
    const recorded = [...sessions.stagesOf(session.id), session].map((each) => stepsOf(sessions, each));
    print(options, { ...summary, ...jsonOf(recorded, options) }, () => [
      ...recorded.flatMap((steps) => describeSteps(steps, options)),
      ...describeSession(summary, nameForSession(records, session)),
    ]);
  });
}

function stepsOf({ turns }: SessionStore, session: SessionRecord): SessionSteps {
  const { id } = session;
  return { session, turns: turns.of(id), messages: turns.messagesOf(id), evidence: turns.evidenceOf(id) };
}

function describeSteps(
  { session, turns, messages, evidence }: SessionSteps,
  { thinking, full }: ReadOptions,
): string[] {
  const most = full ? ALL : LINES_SHOWN;
  const messagesAfter = (step: number | null): string[] =>
    messages
      .filter(({ afterStep }) => afterStep === step)
      .flatMap(({ kind, text }) => asideLines(step === null ? `${kind}, not yet read` : kind, text, most));
  const openingLines = (turn: RecordedStep): string[] => [
    ...asideLines("thinks", thinking ? turn.thinking : "", ALL),
    ...actionLines({ ...turn, cmd: turn.toolCmd ?? (turn.eventType === "nudge" ? null : "(no tool)") }, most),
    ...asideLines("stdin", turn.toolStdin ?? "", most),
  ];
  const lines = [
    ...messagesAfter(0),
    ...turns.flatMap((turn) => [
      ...openingLines(turn),
      ...evidence
        .filter(({ step }) => step === turn.step)
        .flatMap((gate) => [
          ...asideLines(`gate ${gate.outcome}`, gate.command, most),
          // The step has what the agent was told of a failure, which may be only a part.
          ...asideLines(
            "prints",
            full && gate.outcome !== "passed" && hasGap(turn.output) ? gate.output : "",
            ALL,
          ),
        ]),
      ...resultLines({ event: turn.eventType, output: turn.output }, most),
      ...messagesAfter(turn.step),
    ]),
    ...(session.doing
      ? [...openingLines(session.doing), ...resultLines({ event: "ok", output: "(still running)" }, most)]
      : []),
    ...messagesAfter(null),
  ];
  const heading = session.stage ? [`stage ${session.stage} (${shortId(session.id)})`] : [];
  return lines.length > 0 ? [...heading, ...lines, ""] : [];
}

/** The steps as --json gives them. The keys are public, and are the names of the tables' columns. */
function jsonOf(recorded: SessionSteps[], { thinking }: ReadOptions): object {
  const all = <T extends { at: number }>(
    pick: (steps: SessionSteps) => T[],
    view: (item: T) => object,
  ): object[] =>
    recorded.flatMap((steps) =>
      pick(steps).map((item) => ({
        session_id: steps.session.id,
        ...view(item),
        at: new Date(item.at).toISOString(),
      })),
    );
  return {
    turns: all(
      ({ turns }) => turns,
      (turn) => ({
        step: turn.step,
        event_type: turn.eventType,
        tool_cmd: turn.toolCmd,
        tool_stdin: turn.toolStdin,
        output: turn.output,
        text: turn.text,
        ...(thinking && { thinking: turn.thinking }),
        input_tokens: turn.inputTokens,
        output_tokens: turn.outputTokens,
        duration_ms: turn.durationMs,
      }),
    ),
    messages: all(
      ({ messages }) => messages,
      ({ kind, text, afterStep }) => ({ kind, text, after_step: afterStep }),
    ),
    evidence: all(
      ({ evidence }) => evidence,
      ({ step, command, outcome, exitCode, output, tree, durationMs }) => ({
        step,
        command,
        outcome,
        exit_code: exitCode,
        output,
        tree,
        duration_ms: durationMs,
      }),
    ),
  };
}
