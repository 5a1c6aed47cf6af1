import type { HarnessOptions, RunOptions, SessionSummary } from "../api.d.ts";
import { openRunContext, type RunRequest, startRun } from "../start.ts";
import { checkOptions } from "./options.ts";
import { Runner } from "./runner.ts";

export class Harness extends Runner {
  private readonly request: Omit<RunRequest, "goal">;

  constructor(options: HarnessOptions = {}) {
    checkOptions(options, "Harness");
    const { model, tools, verify = [], skill, maxSteps, subagents } = options;
    super(options, tools?.filter((tool) => typeof tool !== "string") ?? []);
    this.request = {
      ...this.terms,
      model,
      tools: tools?.map((tool) => (typeof tool === "string" ? tool : tool.name)),
      gates: [verify].flat(),
      skill,
      maxSteps,
      subagents,
      policy: this.policy,
    };
  }

  run(goal: string, options: RunOptions = {}): Promise<SessionSummary> {
    return this.launch(
      async (records) =>
        startRun(await openRunContext(records, this.cwd, this.customTools), { ...this.request, goal }),
      options,
    );
  }

  protected get knownTexts(): unknown {
    return this.request;
  }
}
