// What the plugin asks the shim, and what it is answered. The plugin may import only types from here.
import * as z from "zod";

/** What the plugin puts before each line of a command that prints a plan. */
export const COMMENT_MARK = "#| ";

/** The content of link.json, beside the plugin: how to reach the shim, and what to do for it. */
export interface PluginLink {
  port: number;
  headers: Record<string, string>;
  /** Whether the plugin passes events on, as it must when there is no API to read them from. */
  forwardsEvents: boolean;
  noProvider: string;
  commentMark: string;
  /** What the user had in the variables that tether set; null for nothing. */
  ownVariables: Record<string, string | null>;
}

const inSession = { sessionID: z.string(), directory: z.string() };

/** Who answers a prompt. A resumed agent has to be the same. */
const speakerSchema = z.object({
  agent: z.string(),
  model: z.object({ providerID: z.string(), modelID: z.string(), variant: z.string().optional() }),
});
export type Speaker = z.infer<typeof speakerSchema>;

/** An MCP server that OpenCode starts as a program. */
const localServerSchema = z.object({
  name: z.string(),
  command: z.tuple([z.string()], z.string()),
  cwd: z.string().optional(),
  environment: z.record(z.string(), z.string()).optional(),
});
export type LocalServer = z.infer<typeof localServerSchema>;

export const requestSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("hello"), pid: z.int(), directory: z.string(), worktree: z.string() }),
  z.object({ kind: z.literal("events"), events: z.array(z.unknown()) }),
  z.object({
    kind: z.literal("prompt"),
    ...inSession,
    parentID: z.string().optional(),
    /** Whether no part of the prompt is the user's. */
    isSynthetic: z.boolean(),
    /** The user's own words. */
    text: z.string(),
  }),
  /** The model is about to be asked for its next reply. */
  z.object({
    kind: z.literal("step"),
    ...inSession,
    lastMessageID: z.string(),
    speaker: speakerSchema,
    /** The `workdir` of each command of the last reply that failed. */
    failedIn: z.array(z.string()).default([]),
  }),
  z.object({
    kind: z.literal("tool"),
    ...inSession,
    worktree: z.string(),
    callID: z.string(),
    tool: z.string(),
    args: z.record(z.string(), z.unknown()).catch({}),
    /** The MCP server that the tool's name points to. */
    server: localServerSchema.optional().catch(undefined),
  }),
]);
export type PluginRequest = z.infer<typeof requestSchema>;
export type PluginRequestOf<Kind extends PluginRequest["kind"]> = Extract<PluginRequest, { kind: Kind }>;

/** Words for the model alone, which go after a message of the conversation. */
export interface Note {
  after: string;
  text: string;
}

export interface PluginAnswers {
  /** An OpenCode that is not the wrapped one, but inherited its variables, is not guarded. */
  hello: { isOutsider: boolean; enabledProviders?: string[] };
  events: object;
  prompt: { replaceWith?: string };
  step: { notes: Note[] };
  tool: { allowed: true; printsPlan?: boolean } | { allowed: false; reason: string; abortSession?: string };
}
