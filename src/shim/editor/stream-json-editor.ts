import { randomUUID } from "node:crypto";
import { finished } from "node:stream";
import * as z from "zod";
import type { AgentPipes, Editor, EditorGuard } from "./editor.ts";
import { asMarkdown, awaitLastOutput, objectOn, peekLine, readLines, writeToEditor } from "./lines.ts";

/** The option that lists what the first message, `initialize`, brings in place of other options. */
const FIELDS_OPTION = "--initialize-fields=";

const settingsRequestSchema = z.looseObject({
  type: z.literal("control_request"),
  request_id: z.string(),
  request: z.looseObject({
    subtype: z.enum(["initialize", "apply_flag_settings"]),
    settings: z.record(z.string(), z.unknown()),
  }),
});
const responseSchema = z.looseObject({
  response: z.looseObject({ request_id: z.string(), response: z.looseObject({}) }),
});
const turnStartSchema = z.object({
  type: z.literal("system"),
  subtype: z.literal("init"),
  session_id: z.string(),
});

/** A program that drives Claude Code through the Agent SDK. It starts a process for each conversation. */
export class StreamJsonEditor implements Editor {
  private readonly unshown: string[] = [];
  private agent: AgentPipes | undefined;
  private conversation: string | undefined;
  /** The id of the `initialize` whose settings have become an option, until it has been answered. */
  private initializeId: string | undefined;

  /** Claude Code refuses settings in `initialize` beside the guard's `--settings`, so they become that option. */
  async completeArguments(args: string[]): Promise<string[]> {
    const fields = args
      .find((word) => word.startsWith(FIELDS_OPTION))
      ?.slice(FIELDS_OPTION.length)
      .split(",");
    if (!fields?.includes("settings")) return args;
    const first = settingsRequestSchema.safeParse(objectOn(await peekLine(process.stdin))).data;
    if (first?.request.subtype !== "initialize") return args;
    this.initializeId = first.request_id;
    const others = fields.filter((field) => field !== "settings");
    return [
      ...args.filter((word) => !word.startsWith(FIELDS_OPTION)),
      ...(others.length > 0 ? [FIELDS_OPTION + others.join(",")] : []),
      "--settings",
      JSON.stringify(first.request.settings),
    ];
  }

  connect(agent: AgentPipes, guard: EditorGuard): void {
    this.agent = agent;
    readLines(process.stdin, (line) => agent.stdin.write(`${this.forAgent(line, guard)}\n`));
    finished(process.stdin, () => agent.stdin.end());
    readLines(agent.stdout, (line) => {
      writeToEditor(this.forEditor(line));
      const turnStart = line.includes('"init"') && turnStartSchema.safeParse(objectOn(line)).data;
      if (!turnStart) return;
      this.conversation = turnStart.session_id;
      for (const each of this.unshown.splice(0)) this.show(each);
    });
  }

  show(message: string): void {
    if (this.conversation === undefined) this.unshown.push(message);
    else {
      const notice = { type: "system", subtype: "informational", level: "warning" };
      const ids = { uuid: randomUUID(), session_id: this.conversation };
      writeToEditor(JSON.stringify({ ...notice, content: `${asMarkdown(message)}\n\n`, ...ids }));
    }
  }

  close(): Promise<void> {
    return awaitLastOutput(this.agent?.stdout);
  }

  private forAgent(line: string, guard: EditorGuard): string {
    const message = settingsRequestSchema.safeParse(objectOn(line)).data;
    if (!message) return line;
    const { request, request_id: id } = message;
    const settings = id === this.initializeId ? undefined : guard.guardSettings?.(request.settings);
    return JSON.stringify({ ...message, request: { ...request, settings } });
  }

  /** The SDK ends a session unless it hears that the settings of its `initialize` apply, as they do. */
  private forEditor(line: string): string {
    const message = this.initializeId ? responseSchema.safeParse(objectOn(line)).data : undefined;
    if (!message || message.response.request_id !== this.initializeId) return line;
    this.initializeId = undefined;
    message.response.response.settings_applied = true;
    return JSON.stringify(message);
  }
}
