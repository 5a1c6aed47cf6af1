// What the preload, which runs inside Gemini CLI, and the shim say to each other. The preload imports only the types.
import * as z from "zod";

/** What the shim tells the preload as it starts. */
export type PreloadOrders =
  /** Only print the version and exit. */
  | { kind: "version" }
  /** `nodeOptions` is the user's own NODE_OPTIONS. */
  | ({ kind: "guard"; nodeOptions: string | undefined } & ShimLink);

export interface ShimLink {
  url: string;
  headers: Record<string, string>;
  /** What the model is told of a call that the shim does not answer. */
  refusal: string;
}

/** `speaker` is the id of a conversation or a subagent, and `parent` is a subagent's conversation. */
const spoken = z.object({ speaker: z.string(), parent: z.string().optional(), cwd: z.string() });
const use = z.object({ tool: z.string(), input: z.unknown() });

export const eventSchema = z.discriminatedUnion("kind", [
  /** Its answer is the next thing to show the user, and so may take long. */
  z.object({ kind: z.literal("listening") }),
  spoken.extend({ kind: z.literal("prompt"), text: z.string(), isDrafting: z.boolean() }),
  spoken.extend({
    kind: z.literal("reply"),
    text: z.string(),
    thinking: z.string(),
    calls: z.array(use),
    usage: z.object({ model: z.string().optional(), inputTokens: z.number(), outputTokens: z.number() }),
  }),
  spoken.extend({
    kind: z.literal("call"),
    ...use.shape,
    isReadOnly: z.boolean(),
    isDrafting: z.boolean(),
    notes: z.array(z.string()),
  }),
  spoken.extend({
    kind: z.literal("results"),
    results: z.array(
      use.extend({
        id: z.string(),
        outcome: z.enum(["ok", "tool_error", "syntax_error"]),
        output: z.string(),
        failedByExit: z.boolean(),
      }),
    ),
  }),
  spoken.extend({ kind: z.enum(["userAsked", "userAnswered", "callsEnded", "stop", "turnEnded"]) }),
]);

export type PreloadEvent = z.infer<typeof eventSchema>;
export type EventOf<Kind extends PreloadEvent["kind"]> = PreloadEvent & { kind: Kind };
