import { resolve } from "node:path";
import type { PipelineDefinition, PipelineOptions, RunOptions, SessionSummary } from "../api.d.ts";
import { resumePipeline, startPipeline } from "../pipeline/start.ts";
import { openRunContext } from "../start.ts";
import { checkOptions } from "./options.ts";
import { Runner } from "./runner.ts";

export class Pipeline extends Runner {
  private readonly source: string | PipelineDefinition;
  private readonly model: string | undefined;

  constructor(source: string | PipelineDefinition, options: PipelineOptions = {}) {
    checkOptions(options, "Pipeline");
    super(options, options.tools ?? []);
    this.source = typeof source === "string" ? resolve(this.cwd, source) : source;
    this.model = options.model;
  }

  run(goal: string, options: RunOptions = {}): Promise<SessionSummary> {
    const { source, model, policy, cwd, customTools, terms } = this;
    return this.launch(
      async (records) =>
        startPipeline(await openRunContext(records, cwd, customTools), {
          ...terms,
          source,
          goal,
          model,
          policy,
        }),
      options,
    );
  }

  resume(id: string, options: RunOptions = {}): Promise<SessionSummary> {
    const { source, model, customTools } = this;
    const { maxTokens, outputSchema } = this.terms;
    return this.launch(
      (records) => resumePipeline(records, id, { source, model, customTools, maxTokens, outputSchema }),
      options,
    );
  }

  protected get knownTexts(): unknown {
    return this.source;
  }
}
