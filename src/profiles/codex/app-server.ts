// Asks Codex how it reads its configuration. This starts no thread, so no hook runs and no model is called.
import * as z from "zod";
import { parseLenientJson } from "../../core/json.ts";
import { tetherVersion } from "../../system/installation.ts";
import { outcomeOf, type TrialRuns } from "../trial-runs.ts";
import { asFlags } from "./arguments.ts";
import { cannotGuard } from "./off-switches.ts";

/** These would have it fetch catalogues. */
const STAY_OFFLINE = ["features.plugins=false", "features.apps=false"];

const replySchema = z.object({
  id: z.enum(["hooks", "config"]),
  result: z.unknown().optional(),
  error: z.object({ message: z.string() }).optional(),
});
const listedHookSchema = z.object({
  key: z.string(),
  command: z.string().nullish(),
  currentHash: z.string(),
  trustStatus: z.string(),
  enabled: z.boolean(),
});
const readingSchema = z.object({
  hooks: z.object({ data: z.tuple([z.object({ hooks: z.array(listedHookSchema) })]) }),
  config: z.object({
    config: z.object({ tui: z.object({ status_line_provider: z.unknown().optional() }).nullish() }),
    layers: z.array(
      z.object({ name: z.object({ type: z.string() }), config: z.record(z.string(), z.unknown()) }),
    ),
  }),
});

export type ListedHook = z.infer<typeof listedHookSchema>;

export interface Reading {
  hooks: ListedHook[];
  /** What the `-c` overrides come to. */
  overridden: Record<string, unknown>;
  hasStatusLineProvider: boolean;
}

export interface Question {
  overrides: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export async function readConfiguration(
  runs: TrialRuns,
  { overrides, cwd, env }: Question,
): Promise<Reading> {
  const requests = [
    {
      id: "hello",
      method: "initialize",
      params: { clientInfo: { name: "tether", version: tetherVersion() } },
    },
    { method: "initialized" },
    { id: "hooks", method: "hooks/list", params: { cwds: [cwd] } },
    { id: "config", method: "config/read", params: { cwd, includeLayers: true } },
  ];
  const answer = await runs.run(["app-server", ...asFlags([...overrides, ...STAY_OFFLINE])], {
    env,
    input: requests.map((request) => `${JSON.stringify(request)}\n`).join(""),
    isAnswered: (stdout) => repliesIn(stdout).length === 2,
  });

  const replies = repliesIn(answer.stdout);
  const reading = readingSchema.safeParse(
    Object.fromEntries(replies.map(({ id, result }) => [id, result])),
  ).data;
  if (!reading) {
    const stderr = replies.find(({ error }) => error)?.error?.message ?? answer.stderr;
    throw cannotGuard(
      `\`codex app-server\` did not list its hooks${outcomeOf({ ...answer, stderr })}. ` +
        "Check that it runs without `tether wrap`, and that it is up to date.",
    );
  }
  const { config, layers } = reading.config;
  return {
    hooks: reading.hooks.data[0].hooks,
    overridden: layers.find(({ name }) => name.type === "sessionFlags")?.config ?? {},
    hasStatusLineProvider: Boolean(config.tui?.status_line_provider),
  };
}

function repliesIn(stdout: string): z.infer<typeof replySchema>[] {
  return stdout
    .split("\n")
    .slice(0, -1)
    .map(parseLenientJson)
    .flatMap((line) => ("value" in line ? (replySchema.safeParse(line.value).data ?? []) : []));
}
