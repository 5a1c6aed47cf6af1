// Lets a session look into earlier ones.

import { printable, shortId, truncate } from "../../core/text.ts";
import type { SessionRecord } from "../../store/record.ts";
import type { Records } from "../records.ts";
import { type Tool, UsageError } from "./tool.ts";

const MOST_LISTED = 8;
const MOST_STEPS = 40;

/** The `agent` command. Within a pipeline, a stage's id names that stage, and a subagent's name does likewise. */
export function agentTool(records: Records, own: Pick<SessionRecord, "id" | "rootId">): Tool {
  const { sessions } = records;
  const stages = (): SessionRecord[] => (own.rootId ? sessions.stagesOf(own.rootId) : []);
  const others = (): SessionRecord[] =>
    [...stages(), ...sessions.list(MOST_LISTED)].filter(({ id }) => id !== own.id && id !== own.rootId);

  function answer(verb: string, [name, ...more]: string[]): string {
    if (name === undefined) return others().map(headline).join("\n") || "There are no earlier sessions.";
    const subagent = sessions.subagents.of(own.id).find((each) => each.name === name);
    const session = stages().find(({ stage }) => stage === name) ?? sessions.find(subagent?.id ?? name);
    if (!session)
      throw new Error(
        [`there is no session "${name}". The latest are:`, ...others().map(headline)].join("\n"),
      );
    if (verb === "query") return query(records, session, more.join(" "));
    return more[0] ? readStep(records, session, more[0]) : read(records, session);
  }

  return {
    name: "agent",
    usage: "agent query ID [WORDS] | agent read ID [STEP] - search or read an earlier session",
    isRecall: true,
    prepare({ words }) {
      const [verb, ...rest] = words();
      if (verb !== "query" && verb !== "read") throw new UsageError("expected query or read");
      return { effect: { kind: "none" }, run: async () => ({ output: answer(verb, rest) }) };
    },
  };
}

function headline({ id, stage, state, goal }: SessionRecord): string {
  return `${stage ?? shortId(id)} ${state}: ${abridged(goal)}`;
}

function query({ notes }: Records, session: SessionRecord, words: string): string {
  const hits = words ? notes.search(words, { sessionId: session.id, project: false }) : [];
  const found = hits
    .filter(({ kind }) => kind === "output")
    .map(({ step, key, text }) => `step ${step}, ${abridged(key)}: ${printable(text)}`);
  const nothing = words && found.length === 0 ? ["None of its steps has those words."] : [];
  return [
    headline(session),
    `Result: ${truncate(session.result ?? "none", 1000)}`,
    ...found,
    ...nothing,
  ].join("\n");
}

function read({ sessions }: Records, session: SessionRecord): string {
  const steps = sessions.turns
    .of(session.id)
    .slice(-MOST_STEPS)
    .map(({ step, toolCmd, eventType }) => `${step} ${eventType} ${abridged(toolCmd ?? "")}`);
  const stages = sessions
    .stagesOf(session.id)
    .map((stage) => `${shortId(stage.id)} is stage ${headline(stage)}`);
  return [`Goal: ${session.goal}`, ...steps, ...stages, `${session.state}: ${session.result ?? ""}`].join(
    "\n",
  );
}

function readStep({ sessions }: Records, { id }: SessionRecord, number: string): string {
  const turns = sessions.turns.of(id);
  const turn = turns.find(({ step }) => String(step) === number);
  if (!turn) throw new Error(`there is no step "${number}"; that session has ${turns.length}`);
  return [turn.toolCmd, turn.toolStdin, turn.output].filter(Boolean).join("\n");
}

function abridged(text: string): string {
  return truncate(printable(text), 100);
}
