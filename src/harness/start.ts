// From a request to a stored session. All that can be known to fail is tried before anything is stored.
import { v4 as uuid } from "uuid";
import { ExitCode, messageOf, TetherError } from "../core/errors.ts";
import { REDACTED } from "../core/redaction.ts";
import { unique, wordsOf } from "../core/text.ts";
import { requireGateCommands } from "../gates/commands.ts";
import { OWN_AGENT } from "../intents/subagents.ts";
import type { Model } from "../model/model.ts";
import { openModel } from "../model/open-model.ts";
import type { SessionRecord } from "../store/record.ts";
import { ownIdentity } from "../system/processes.ts";
import { openSandbox } from "../system/sandbox/sandbox.ts";
import { loadSettings } from "../system/settings/settings.ts";
import { openWorkspace } from "../system/workspace.ts";
import type { CustomTool } from "./api.d.ts";
import type { HarnessJob, RunContext } from "./job.ts";
import { landingTermsOf } from "./landing.ts";
import { compileOutputSchema } from "./output-schema.ts";
import { type Records, requireFolder } from "./records.ts";
import { findSkill, skillFolders } from "./skills/skill.ts";
import { policyOf, type RunChoices, type RunSpec, resolveSpec, runSpecsOf, type SkillFacts } from "./spec.ts";
import { requireTools } from "./tools/toolbox.ts";
import { UnredactedTexts } from "./unredacted-texts.ts";

export interface RunRequest extends Omit<RunChoices, "skill"> {
  goal: string;
  skill?: string | SkillFacts;
  land?: boolean;
  /** A real path. */
  resultFile?: string;
}

export async function openRunContext(
  records: Records,
  folder: string,
  customTools: readonly CustomTool[] = [],
): Promise<RunContext> {
  const cwd = requireFolder(folder);
  const workspace = cwd === records.workspace.worktree ? records.workspace : await openWorkspace(cwd);
  const settings = await loadSettings(workspace);
  return { records, workspace, cwd, settings, customTools, originals: new UnredactedTexts(settings.gates) };
}

export async function startRun(
  context: RunContext,
  { goal, skill: named, land, resultFile, ...choices }: RunRequest,
): Promise<HarnessJob> {
  const skill =
    typeof named === "string"
      ? await findSkill(named, skillFolders(context.workspace, context.cwd), context.cwd)
      : named;
  const gates = [...choices.gates, ...(skill?.verify ?? [])];
  const others = [...(skill?.verify ?? []), ...context.settings.gates];
  const givenGates = requireGateCommands(choices.gates).filter((gate) => !others.includes(gate));
  const spec = {
    ...resolveSpec({ ...choices, skill, gates }, context.settings),
    givenGates,
    land,
    resultFile,
  };
  return createRoot(context, { kind: "run", goal, spec, model: spec.model, skill: skill?.name ?? null });
}

export async function createRoot(
  context: RunContext,
  session: Pick<SessionRecord, "kind" | "goal" | "spec" | "model" | "skill">,
): Promise<HarnessJob> {
  const { records, workspace, cwd, originals } = context;
  const { sessions } = records;
  if (typeof session.goal !== "string" || wordsOf(session.goal).length === 0)
    throw new TetherError("the goal is empty. Say in words what is to be done.");
  await landingTermsOf(context, session);
  await checkRunnable(context, runSpecsOf(session));

  const id = uuid();
  originals.remember(session);
  sessions.atomically(() => {
    const place = { worktree: workspace.worktree, cwd, owner: ownIdentity() };
    sessions.create({ ...session, ...place, id, agent: OWN_AGENT, state: "PENDING" });
    if (session.kind === "run") sessions.turns.tell(id, "prompt", session.goal, 0);
  });
  return { ...context, root: sessions.get(id) };
}

export function modelAt({ settings }: RunContext, name: string): Model {
  return openModel(name, { endpoints: settings.endpoints, env: process.env });
}

export async function checkRunnable(context: RunContext, specs: RunSpec[]): Promise<void> {
  const { workspace, cwd, customTools } = context;
  for (const spec of specs) {
    requireTools(spec, customTools);
    modelAt(context, spec.model);
    if (spec.outputSchema) await compileOutputSchema(spec.outputSchema);
  }
  const policies = new Map(specs.map((spec) => [JSON.stringify(spec.policy), policyOf(spec)]));
  for (const policy of policies.values()) {
    const sandbox = await openSandbox({ policy, workspace, cwd }).catch((error) => {
      throw new TetherError(messageOf(error), ExitCode.sessionFailed);
    });
    sandbox.close();
  }
}

/** Throws if a gate or a schema was stored without a secret: it is then another, and must not judge the work. */
export function requireWholeChecks(specs: RunSpec[]): void {
  if (specs.some(({ outputSchema }) => outputSchema?.includes(REDACTED)))
    throw new TetherError(
      "its output schema held what looked like a secret, which was not stored. Give it again with --output-schema.",
    );
  const [spoilt] = unique(specs.flatMap(({ gates }) => gates)).filter((gate) => gate.includes(REDACTED));
  if (spoilt === undefined) return;
  throw new TetherError(
    `the gate \`${spoilt}\` held a secret, which was not stored. Give its gates again with --verify; ` +
      "next time, have it read the secret from a variable.",
  );
}
