// What another process can do to a session: send to it, wait for it, and stop it.
import { setTimeout as sleep } from "node:timers/promises";
import { TetherError } from "../core/errors.ts";
import { unique } from "../core/text.ts";
import { requireGateCommands } from "../gates/commands.ts";
import { MasterClient } from "../protocol/client.ts";
import { isUnderWay, type SessionMessage, type SessionRecord } from "../store/record.ts";
import { ownIdentity } from "../system/processes.ts";
import type { CustomTool } from "./api.d.ts";
import { endRoot, STOPPED } from "./drive.ts";
import type { HarnessJob } from "./job.ts";
import { landingTermsOf, restoreLandedWorktree } from "./landing.ts";
import { type Records, rootOf, topOf } from "./records.ts";
import { nameForSession } from "./session-names.ts";
import { pipelineSpecSchema, type RunSpec, runSpecSchema, runSpecsOf } from "./spec.ts";
import { checkRunnable, openRunContext, requireWholeChecks } from "./start.ts";

/** What a user may change as they resume a run: a model that does not answer, a wrong gate, or a spent budget. */
interface Revision {
  model?: string;
  /** Gates in place of those that `--verify` gave. A pipeline's gates stay: these only supply their secrets. */
  gates?: readonly string[];
  outputSchema?: string;
  maxTokens?: number;
}

const POLL_MS = 25;
export const CARRY_ON = "Carry on.";

export interface SendOptions extends Revision {
  /** The message. With none, a failed session simply goes on. */
  text: string | undefined;
  /** Anything that may hold the secrets that were left out of the stored session. */
  knownTexts?: unknown;
  customTools?: readonly CustomTool[];
}

/** Returns the job to drive; or nothing if the session is running, and will read the text at its next step. */
export async function send(
  records: Records,
  id: string,
  options: SendOptions,
): Promise<HarnessJob | undefined> {
  const { sessions } = records;
  const { maxTokens } = options;
  const text = options.text?.trim() ? options.text : undefined;
  const addressee = sessions.get(id);
  const root = rootOf(records, addressee);
  const name = nameForSession(records, root);
  if (root.kind === "wrap")
    throw new TetherError(`${name} is a wrapped ${root.agent} session. Talk to it in ${root.agent} itself.`);
  if (addressee.rootId && sessions.stagesOf(root.id).at(-1)?.id !== addressee.id)
    throw new TetherError(`stage ${addressee.stage} is over. Send to its pipeline, ${name}.`);

  const leaveIfRunning = (): boolean =>
    sessions.atomically(() => {
      const now = sessions.get(root.id);
      if (!text && now.state !== "FAILED")
        throw new TetherError(`${name} is ${now.state}, so give some text: tether send ${name} TEXT`);
      if (isUnderWay(now) && (options.model ?? options.gates ?? options.outputSchema ?? maxTokens))
        throw new TetherError(
          `${name} is running, so its model, gates, schema and budget cannot change. Stop it first.`,
        );
      if (text && isUnderWay(now)) sessions.turns.tell(root.id, "correction", text);
      return isUnderWay(now);
    });
  if (leaveIfRunning()) return undefined;
  if (sessions.subagents.find(root.id))
    throw new TetherError(
      `${name} is a subagent, which only its parent can resume. Send to ${nameForSession(records, topOf(records, root))}.`,
    );

  await restoreLandedWorktree(records, root);
  const context = await openRunContext(records, root.cwd, options.customTools);
  context.originals.remember([text, options.knownTexts]);
  const specs = revisedSpecs({ ...context, root }, options);
  requireWholeChecks(specs);
  await landingTermsOf(context, root);
  await checkRunnable(context, specs);

  // Another `send` may have got there during the checks.
  return sessions.atomically(() => {
    if (leaveIfRunning()) return undefined;
    const kind: SessionMessage["kind"] = !text
      ? "prompt"
      : sessions.get(root.id).state === "WAITING_INPUT"
        ? "answer"
        : "correction";
    sessions.turns.tell(root.id, kind, text ?? CARRY_ON);
    if (root.kind === "run") sessions.amend(root.id, { spec: specs[0], model: specs[0]?.model });
    else if (maxTokens)
      sessions.amend(root.id, {
        spec: { ...pipelineSpecSchema.parse(root.spec), maxTokens, givenMaxTokens: maxTokens },
      });
    sessions.handTo(root.id, ownIdentity(), "PENDING");
    return { ...context, root: sessions.get(root.id) };
  });
}

/** Resolves when the session waits or ends, or at the time limit with the session as it then is. */
export async function waitFor(
  { sessions }: Records,
  id: string,
  timeoutMs = Number.POSITIVE_INFINITY,
): Promise<SessionRecord> {
  const deadline = performance.now() + timeoutMs;
  let session = sessions.get(id);
  while (isUnderWay(session) && performance.now() < deadline) {
    await sleep(POLL_MS);
    session = sessions.get(session.id);
  }
  return session;
}

/** Resolves when it has stopped, or at the time limit if its process does not answer. */
export async function stop(records: Records, id: string, timeoutMs: number): Promise<SessionRecord> {
  const { sessions, workspace } = records;
  const root = rootOf(records, sessions.get(id));
  const name = nameForSession(records, root);
  if (root.kind === "wrap") throw new TetherError(`${name} is a wrapped command. Use \`tether stop\`.`);
  if (root.state === "COMPLETED" || root.state === "FAILED")
    throw new TetherError(`${name} is already ${root.state}. Run \`tether list\` to see the others.`);

  sessions.askToStop(root.id);
  const stopped = await waitFor(records, root.id, timeoutMs);
  if (stopped.state !== "WAITING_INPUT") return stopped;

  // No process is there to give up its claims.
  const master = new MasterClient(workspace);
  await master.request("end", { intent: root.id, ending: "interrupted" }).finally(() => master.close());
  sessions.atomically(
    () => sessions.get(root.id).state === "WAITING_INPUT" && endRoot({ records, root }, STOPPED),
  );
  return sessions.get(root.id);
}

/** The specs that the session would go on under, with their secrets where this process knows them. */
function revisedSpecs({ root, originals }: HarnessJob, revision: Revision): RunSpec[] {
  const { model, gates, outputSchema, maxTokens } = revision;
  const given = gates && requireGateCommands(gates);
  originals.remember([given, outputSchema]);
  if (root.kind === "pipeline") {
    const specs = originals.restore(runSpecsOf(root));
    const isOwn = (gate: string): boolean => specs.some((spec) => spec.gates.includes(gate));
    const keepsSchema = !outputSchema || specs.some((spec) => spec.outputSchema === outputSchema);
    if (model === undefined && keepsSchema && (given ?? []).every(isOwn)) return specs;
    const { path = "its definition" } = pipelineSpecSchema.parse(root.spec);
    throw new TetherError(
      `a pipeline's models, gates and schemas are in ${path}. Change them there, and use \`tether pipeline --resume\`.`,
    );
  }
  const spec = originals.restore(runSpecSchema.parse(root.spec));
  const { givenGates } = spec;
  const revisedGates = given && {
    gates: unique([...given, ...spec.gates.filter((gate) => !givenGates.includes(gate))]),
    givenGates: given,
  };
  return [
    {
      ...spec,
      ...revisedGates,
      model: model ?? spec.model,
      outputSchema: outputSchema ?? spec.outputSchema,
      maxTokens: maxTokens ?? spec.maxTokens,
    },
  ];
}
