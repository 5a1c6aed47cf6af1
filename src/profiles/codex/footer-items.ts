// A status line of tether's takes the place of Codex's own, so it draws the user's items too.
import { homedir, hostname } from "node:os";
import { basename } from "node:path";
import * as z from "zod";
import { pathWithin } from "../../system/paths.ts";

const limitSchema = z.object({ used_percent: z.number() }).nullish();
const stateSchema = z.object({
  account: z.object({
    rate_limits: z.array(z.object({ primary_limit: limitSchema, secondary_limit: limitSchema })),
  }),
  app: z.object({ cli_version: z.string() }),
  config: z.object({ statusline_items: z.array(z.string()), profile: z.string().nullish() }),
  thread: z.object({
    id: z.string(),
    name: z.string().nullish(),
    agent: z.object({ state: z.string() }),
    model: z.object({
      display_name: z.string(),
      provider: z.string(),
      reasoning_level: z.string().nullish(),
    }),
    workspace: z.object({ cwd: z.string() }),
    usage: z.object({ context: z.object({ used_percentage: z.number().nullish() }) }),
    approval: z.object({ policy: z.string() }).nullish(),
    permissions: z.object({ display_name: z.string() }).nullish(),
  }),
});

export interface FooterItem {
  text: string;
  /** A colour of the user's theme. */
  color: string;
}

/** The user's footer items, as far as they can be told from the state that Codex sends. */
export function footerItems(sent: unknown): FooterItem[] {
  const state = stateSchema.safeParse(sent).data;
  if (!state) return [];
  const known = Object.entries(textsByColor(state));
  return state.config.statusline_items.flatMap((item) =>
    known.flatMap(([color, texts]) => (texts[item] ? [{ text: texts[item], color: `status-${color}` }] : [])),
  );
}

type Texts = Record<string, string | null | undefined>;

function textsByColor({ account, app, config, thread }: z.infer<typeof stateSchema>): Record<string, Texts> {
  const { model, workspace, usage } = thread;
  const used = Math.round(usage.context.used_percentage ?? 0);
  const [limits] = account.rate_limits;
  const left = (name: string, limit: z.infer<typeof limitSchema>): string | undefined =>
    limit ? `${name} ${Math.round(100 - limit.used_percent)}% left` : undefined;
  const inHome = pathWithin(homedir(), workspace.cwd);
  return {
    model: {
      model: model.display_name,
      "model-with-reasoning": `${model.display_name} ${model.reasoning_level ?? "default"}`,
      reasoning: model.reasoning_level,
      provider: model.provider,
    },
    path: {
      "current-dir": inHome ? `~/${inHome}`.replace(/\/\.$/, "") : workspace.cwd,
      "project-name": basename(workspace.cwd),
    },
    state: { "run-state": thread.agent.state },
    mode: { permissions: thread.permissions?.display_name, "approval-mode": thread.approval?.policy },
    usage: { "context-used": `Context ${used}% used`, "context-remaining": `Context ${100 - used}% left` },
    limit: {
      "five-hour-limit": left("5h", limits?.primary_limit),
      "weekly-limit": left("weekly", limits?.secondary_limit),
    },
    thread: { "thread-name": thread.name, "thread-title": thread.name, "thread-id": thread.id },
    metadata: { "codex-version": app.cli_version, hostname: hostname(), profile: config.profile },
  };
}
