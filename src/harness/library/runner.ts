// What a harness and a pipeline have in common.
import { resolve } from "node:path";
import { SandboxPolicy } from "../../system/sandbox/policy.ts";
import type { CommonOptions, CustomTool, RunOptions, SendOptions, SessionSummary } from "../api.d.ts";
import { send, stop, waitFor } from "../control.ts";
import { drive } from "../drive.ts";
import type { HarnessJob } from "../job.ts";
import { readOutputSchema } from "../output-schema.ts";
import { type Records, withRecords } from "../records.ts";
import type { RunChoices } from "../spec.ts";
import { summaryOf } from "../summary.ts";
import { knownToolNames } from "../tools/toolbox.ts";
import { parseHosts } from "../tools/web/hosts.ts";
import { checkBudget } from "./options.ts";

const TIME_TO_STOP_MS = 30_000;

export abstract class Runner {
  protected readonly cwd: string;
  protected readonly policy: SandboxPolicy;
  protected readonly customTools: readonly CustomTool[];
  protected readonly terms: Pick<RunChoices, "maxTokens" | "outputSchema" | "webAllow">;
  private readonly onEvent: CommonOptions["onEvent"];

  constructor(options: CommonOptions, customTools: readonly CustomTool[]) {
    const { cwd = ".", sandbox, onEvent, maxTokens, outputSchema, webAllow } = options;
    knownToolNames(customTools);
    this.cwd = resolve(cwd);
    this.policy =
      typeof sandbox === "object"
        ? new SandboxPolicy(sandbox.mode, { network: sandbox.network })
        : new SandboxPolicy(sandbox);
    this.customTools = customTools;
    this.terms = {
      maxTokens,
      outputSchema: outputSchema && readOutputSchema(outputSchema, this.cwd),
      webAllow: webAllow && parseHosts(webAllow),
    };
    this.onEvent = onEvent;
  }

  send(id: string, text?: string, options: SendOptions = {}): Promise<SessionSummary> {
    return withRecords(this.cwd, async (records) => {
      checkBudget(options.maxTokens);
      const job = await send(records, id, {
        text,
        maxTokens: options.maxTokens,
        customTools: this.customTools,
        knownTexts: [this.knownTexts, this.terms],
      });
      return job ? this.drive(job, options) : summaryOf(records.sessions, records.sessions.get(id));
    });
  }

  wait(id: string, { timeoutMs }: { timeoutMs?: number } = {}): Promise<SessionSummary> {
    return withRecords(this.cwd, async (records) =>
      summaryOf(records.sessions, await waitFor(records, id, timeoutMs)),
    );
  }

  stop(id: string): Promise<SessionSummary> {
    return withRecords(this.cwd, async (records) =>
      summaryOf(records.sessions, await stop(records, id, TIME_TO_STOP_MS)),
    );
  }

  /** What this object was given that a stored session may lack the secrets of. */
  protected abstract get knownTexts(): unknown;

  protected launch(
    start: (records: Records) => Promise<HarnessJob>,
    options: RunOptions,
  ): Promise<SessionSummary> {
    return withRecords(this.cwd, async (records) => this.drive(await start(records), options));
  }

  private async drive(job: HarnessJob, { signal }: RunOptions): Promise<SessionSummary> {
    await drive(job, { signal, onEvent: this.onEvent });
    const { sessions } = job.records;
    return summaryOf(sessions, sessions.get(job.root.id));
  }
}
