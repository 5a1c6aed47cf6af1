// A session in words: where it stands, and what to run next.

import { ExitCode } from "../../core/errors.ts";
import { countOf, formatDuration } from "../../core/quantities.ts";
import { printable, shortId, truncate } from "../../core/text.ts";
import type { SessionSummary } from "../../harness/api.d.ts";
import { tellUser } from "../../system/stdio.ts";
import { alignColumns, labelled, linesOf, type OutputOptions, print } from "./output.ts";

const EXIT_CODES = new Map<SessionSummary["failure"], number>([
  ["gates", ExitCode.gatesFailed],
  ["land_gates", ExitCode.gatesFailed],
  ["land_conflict", ExitCode.conflict],
  ["land_blocked", ExitCode.usage],
]);

/**
 * Prints a session's outcome, and returns its exit code. Only the result or the question goes to stdout.
 * `name` is what its hints call it, or a stage's pipeline.
 */
export function reportOutcome(session: SessionSummary, options: OutputOptions, name: string): number {
  const { state, result, question } = session;
  if (state === "COMPLETED") tellUser(`${shortId(session.id)} completed in ${describeCost(session)}.`);
  if (state === "WAITING_INPUT") tellUser(`${shortId(session.id)}${inStage(session)} asks:`);
  print(options, session, () => linesOf(result ?? question ?? ""));
  if (state === "COMPLETED") return 0;
  tellUser([...(state === "FAILED" ? describeFailure(session) : []), ...nextStep(session, name)].join("\n"));
  return exitCodeOf(session);
}

export function exitCodeOf({ state, failure }: SessionSummary): number {
  if (state === "COMPLETED") return 0;
  if (state === "FAILED") return EXIT_CODES.get(failure) ?? ExitCode.sessionFailed;
  return state === "WAITING_INPUT" ? ExitCode.waitingForInput : ExitCode.waitTimedOut;
}

export function tabulateSessions(
  sessions: { summary: SessionSummary; branch: string | undefined }[],
): string[] {
  return alignColumns([
    ["SESSION", "STATE", "AGENT", "BRANCH", "MODEL", "STEPS", "AGE", "GOAL"],
    ...sessions.map(({ summary: session, branch }) => [
      shortId(session.id),
      session.state,
      session.kind === "pipeline" ? "pipeline" : session.agent,
      branch ?? "-",
      session.model ?? "-",
      String(session.steps),
      formatDuration(Date.now() - Date.parse(session.created_at)),
      truncate(printable(session.goal), 70) || "-",
    ]),
  ]);
}

export function describeSession(session: SessionSummary, name: string): string[] {
  const { id, state, agent, model, skill, root, stage, stages, parent, subagents, pid } = session;
  const stageRows = stages.map((each) => [
    each.stage ?? "",
    shortId(each.id),
    each.state,
    describeCost(each),
  ]);
  const subagentRows = subagents.map((each) => [
    each.name,
    shortId(each.id),
    each.state,
    each.standing,
    each.branch ?? "",
  ]);
  return alignColumns([
    ["session", id],
    ["state", pid ? `${state}, as process ${pid}` : state],
    ...labelled("stage", root ? [`${stage}, of pipeline ${shortId(root)}`] : []),
    ...labelled("parent", parent ? [shortId(parent)] : []),
    ["agent", [agent, model && `with ${model}`, skill && `and the skill ${skill}`].filter(Boolean).join(" ")],
    ...labelled("goal", linesOf(session.goal)),
    ["spent", describeCost(session)],
    ...labelled("stages", alignColumns(stageRows)),
    ...labelled("subagents", alignColumns(subagentRows)),
    ...labelled("result", linesOf(session.result ?? "")),
    ...labelled("question", linesOf(session.question ?? "")),
    ...labelled("error", linesOf(session.error ?? "")),
    ...labelled("next", pid ? [] : nextStep(session, name)),
  ]);
}

function describeFailure(session: SessionSummary): string[] {
  const lead = `${shortId(session.id)}${inStage(session)} failed:`;
  const error = session.error ?? "";
  // It may end in a command, which a full stop would spoil.
  if (session.failure?.startsWith("land_")) return [`${lead} ${error}`];
  return session.failure === "gates" && session.kind !== "wrap"
    ? [`${lead} its gates failed three times in a row. The last time:`, error]
    : [`${lead} ${error.replace(/(?<![.\]])$/, ".")}`];
}

export function nextStep(
  { id: ownId, root, parent, kind, state, failure, stages }: SessionSummary,
  id: string,
): string[] {
  if (state === "PENDING" || state === "RUNNING")
    return [`${id} is still running. \`tether read ${id}\` shows how far it is.`];
  if (kind === "wrap" || state === "COMPLETED") return [];
  if (parent) return [`It is a subagent of ${shortId(parent)}, which alone can answer or resume it.`];
  if (state === "WAITING_INPUT") return [`Answer with \`tether send ${id} TEXT\`.`];

  const inPipeline = kind === "pipeline" || root !== null;
  const resume = `\`tether ${inPipeline ? "pipeline --resume" : "send"} ${id}\``;
  const stage = root ? ownId : stages.at(-1)?.id;
  const review = `See its steps with \`tether read ${stage ? shortId(stage) : id}\`.`;
  if (failure === "steps" && inPipeline) return [`${review} Raise max_steps in the file, and run ${resume}.`];
  if (failure === "tokens") {
    const inFile = inPipeline ? ", or raise a stage's own max_tokens in the file" : "";
    return [`${review} To go on, give ${resume} a higher --max-tokens${inFile}.`];
  }
  // Only the last stage of a pipeline can mend its work, and only a message starts that again.
  if (failure === "land_gates" || failure === "land_conflict")
    return [`Have it mend that with \`tether send ${id}\`.`];
  if (failure === "steps" || failure === "gates" || failure === "stall")
    return [`${review} Resume it with ${resume}, or advise it with \`tether send ${id} TEXT\`.`];
  return [`Resume it with ${resume}${failure === "model" ? ", which takes --model too" : ""}.`];
}

function inStage({ stages }: SessionSummary): string {
  const last = stages.at(-1);
  return last && last.state !== "COMPLETED" ? `, in stage ${last.stage},` : "";
}

function describeCost({ steps, tokens }: SessionSummary): string {
  return `${countOf(steps, "step")} and ${countOf(tokens.input + tokens.output, "token")}`;
}
