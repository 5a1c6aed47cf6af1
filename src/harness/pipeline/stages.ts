// Runs a pipeline's stages in order, each as a session of its own.
import { v4 as uuid } from "uuid";
import { printable } from "../../core/text.ts";
import { withinTokens } from "../../core/tokens.ts";
import type { SessionOutcome, SessionRecord } from "../../store/record.ts";
import { ownIdentity } from "../../system/processes.ts";
import { budgetOf } from "../budget.ts";
import { endSession } from "../records.ts";
import { type RunningJob, runSession } from "../run-session.ts";
import { type PipelineSpec, pipelineSpecSchema } from "../spec.ts";

const TOKENS_PER_STAGE = 50;

type StageSpec = PipelineSpec["stages"][number];

/** Runs the stages that have not completed, so this also resumes a pipeline. */
export async function runStages(running: RunningJob): Promise<SessionOutcome> {
  const { records, root, originals } = running;
  const { sessions } = records;
  const { stages } = originals.restore(pipelineSpecSchema.parse(root.spec));
  const finished: SessionRecord[] = [];
  for (const stage of stages) {
    const earlier = sessions.stagesOf(root.id).find((each) => each.stage === stage.id);
    // A message to a pipeline that has finished is for its last stage.
    const hasMessages = stage === stages.at(-1) && sessions.turns.undelivered(root.id).length > 0;
    if (earlier?.state === "COMPLETED" && !hasMessages) {
      finished.push(earlier);
      continue;
    }
    const session = openStage(running, stage, earlier, finished);
    const budget = budgetOf(records, session.id, stage.spec.maxTokens, running.budget);
    const outcome = await runSession({ ...running, budget }, session, stage.spec);
    endSession(records, session, outcome);
    if (outcome.state !== "COMPLETED") return outcome;
    finished.push(sessions.get(session.id));
  }
  return { state: "COMPLETED", text: finished.at(-1)?.result ?? "" };
}

function openStage(
  { records: { sessions }, root, originals }: RunningJob,
  { id: stage, goal, spec }: StageSpec,
  earlier: SessionRecord | undefined,
  finished: SessionRecord[],
): SessionRecord {
  const id = earlier?.id ?? uuid();
  const owner = ownIdentity();
  return sessions.atomically(() => {
    if (earlier) {
      sessions.amend(id, { spec, model: spec.model });
      sessions.handTo(id, owner, "RUNNING");
    } else {
      const { agent, worktree, cwd } = root;
      const about = {
        goal,
        spec,
        model: spec.model,
        skill: spec.skill?.name ?? null,
        rootId: root.id,
        stage,
      };
      sessions.create({ ...about, id, kind: "run", state: "RUNNING", agent, worktree, cwd, owner });
      const prompt = `${goal}\n\n${digestOfStages(finished)}`.trimEnd();
      originals.remember(prompt);
      sessions.turns.tell(id, "prompt", prompt, 0);
    }
    return sessions.get(id);
  });
}

/** All that a stage is told of those before it. It can look up the rest. */
function digestOfStages(stages: readonly Pick<SessionRecord, "stage" | "result">[]): string {
  if (stages.length === 0) return "";
  const lines = stages.map(({ stage, result }) =>
    withinTokens(`- ${stage}: ${printable(result || "finished").replace(/\s+/g, " ")}`, TOKENS_PER_STAGE),
  );
  return ["Earlier stages (`agent read ID` shows one in full):", ...lines].join("\n");
}
