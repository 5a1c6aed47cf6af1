// Learns rules from a finished session's friction.
import { ExitCode, TetherError } from "../../core/errors.ts";
import { redact } from "../../core/redaction.ts";
import { printable, shortId, truncate } from "../../core/text.ts";
import type { Pin } from "../../memory/sqlite/note-store.ts";
import { type CallOptions, type Model, ModelError } from "../../model/model.ts";
import { openModel } from "../../model/open-model.ts";
import { isUnderWay, type SessionRecord } from "../../store/record.ts";
import { loadSettings } from "../../system/settings/settings.ts";
import type { Records } from "../records.ts";
import { nameForSession } from "../session-names.ts";
import { HOW_TO_SET_A_MODEL } from "../spec.ts";
import { readAnswer } from "./answer.ts";
import { frictionOf } from "./friction.ts";
import { type Proposal, ProposalStore } from "./proposal-store.ts";
import { type RetroInput, requestFor } from "./request.ts";
import { openRulebook, withRulebooksLocked } from "./rulebook.ts";
import { type FilteredRules, filterRules } from "./rules.ts";

export interface RetroOptions extends Pick<CallOptions, "onRetry"> {
  apply?: boolean;
  model?: string;
}

export interface Retro extends FilteredRules {
  session: SessionRecord;
  friction: number;
  /** The model that proposed the rules. */
  model: string | null;
  /** The skill's file; null if the rules are pins. */
  path: string | null;
  diff: string;
  pins: Pin[];
  applied: boolean;
}

export async function runRetro(records: Records, id: string, options: RetroOptions): Promise<Retro> {
  const session = subjectOf(records, records.sessions.get(id));
  const { incidents, count, progress } = frictionOf(records.sessions.turns, session.id);
  const about = { session, friction: count };
  if (count === 0)
    return { ...about, model: null, rules: [], dropped: [], path: null, diff: "", pins: [], applied: false };

  const proposals = new ProposalStore(records.database);
  const findShown = (): Proposal | undefined =>
    options.apply ? proposals.find(session.id, progress) : undefined;
  const input = { goal: session.goal, incidents, existingRules: openRulebook(records, session).rules };
  const proposed = findShown() ?? (await propose(await modelFor(records, session, options), input, options));

  return withRulebooksLocked(() => {
    // Another retro may have shown or added rules while the model was thinking.
    const shown = findShown();
    const { model, rules } = shown ?? proposed;
    const rulebook = openRulebook(records, session);
    const filtered = filterRules(rules, rulebook.statements);
    if (!shown) proposals.keep(session.id, { progress, model, rules: filtered.rules });
    const applied = options.apply === true && filtered.rules.length > 0;
    if (applied) rulebook.add(filtered.rules);
    return {
      ...about,
      ...filtered,
      ...rulebook.preview(filtered.rules),
      model,
      path: rulebook.path,
      applied,
    };
  });
}

/**
 * The session to learn from. A pipeline has no steps of its own, so it stands for the one stage that had
 * friction.
 */
function subjectOf(records: Records, session: SessionRecord): SessionRecord {
  const { sessions } = records;
  requireFinished(session, nameForSession(records, session));
  if (session.kind !== "pipeline") return session;
  const stages = sessions.stagesOf(session.id).filter(({ id }) => frictionOf(sessions.turns, id).count > 0);
  if (stages.length <= 1) return stages[0] ?? session;
  const commands = stages.map(({ id, stage }) => `  tether retro ${shortId(id)}   # ${stage}`);
  throw new TetherError(
    `${stages.length} stages of this pipeline had friction. Take them one at a time:\n${commands.join("\n")}`,
  );
}

function requireFinished(session: SessionRecord, root: string): void {
  const refuse = (advice: string): TetherError =>
    new TetherError(
      `${shortId(session.id)} is ${session.state}, and a retro needs a finished session. ${advice}`,
    );
  if (session.state === "WAITING_INPUT")
    throw refuse(`Answer it with \`tether send ${root} TEXT\`, or end it with \`tether stop ${root}\`.`);
  if (isUnderWay(session)) throw refuse(`Run \`tether wait ${root}\` first.`);
}

async function modelFor(
  { workspace }: Records,
  session: SessionRecord,
  options: RetroOptions,
): Promise<Model> {
  const { model, endpoints } = await loadSettings(workspace);
  // A wrapped agent reports its model by a name of its own, with no provider.
  const name = options.model ?? model ?? (session.kind === "wrap" ? null : session.model);
  if (name !== null) return openModel(name, { endpoints, env: process.env });
  throw new TetherError(
    `no model is set, and tether cannot call the one that ${session.agent} used. ${HOW_TO_SET_A_MODEL}`,
  );
}

async function propose(
  model: Model,
  input: RetroInput,
  { onRetry }: RetroOptions,
): Promise<Pick<Proposal, "model" | "rules">> {
  const reply = await model.complete(requestFor(input, model.contextTokens), { onRetry }).catch((error) => {
    throw error instanceof ModelError ? new TetherError(error.message, ExitCode.sessionFailed) : error;
  });
  const rules = readAnswer(reply.text, reply.isCutOff);
  if (rules) return { model: model.name, rules };
  const said = reply.text.trim()
    ? `it said "${truncate(printable(redact(reply.text)), 200)}"`
    : "its reply was empty";
  throw new TetherError(
    `${model.name} gave no rule that could be read: ${said}. Run this again, or give another --model.`,
    ExitCode.sessionFailed,
  );
}
