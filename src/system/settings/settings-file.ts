// The keys of tether.yaml and of the user's config.yaml, and the reading of one such file.
import { existsSync } from "node:fs";
import * as z from "zod";
import { TetherError } from "../../core/errors.ts";
import { names } from "../../core/text.ts";
import { declaredConceptSchema } from "../../intents/claim.ts";
import { readTextFile } from "../files.ts";
import { isRepositoryId, MAX_REPOSITORY_ID, normaliseId } from "../git/remote.ts";
import { endpointsSchema, NO_KEYS_IN_FILES } from "./endpoints.ts";
import { countField, gatesField, modelField, textField } from "./yaml/fields.ts";
import { checkWritten, mapping } from "./yaml/written.ts";

// Node's timers overflow at 24.8 days.
const MAX_SECONDS = 20 * 24 * 3600;
const SECONDS_PER_UNIT: Record<string, number> = { "": 1, s: 1, m: 60, h: 3600 };
const TARGETS = "paths, globs or path#Symbol";
const A_DURATION = "expected seconds from 0 to 20 days, or a duration such as 90s, 5m or 1h";
const ENDPOINTS_ARE_THE_USERS =
  "endpoints belong in your own ~/.config/tether/config.yaml: a repository may not choose where keys are sent";
const SPENDING_IS_THE_USERS =
  "synthesis is set in your own ~/.config/tether/config.yaml: a repository may not spend your money";
const AN_ID = `a name of up to ${MAX_REPOSITORY_ID} printable characters, such as example.com/shop`;
const JOINING_ADVICE = Object.fromEntries(
  Object.entries({
    "master_url master-url masterUrl master team team_url":
      "a team is joined by each clone, not in this file: run `tether init --master-url URL`, or set TETHER_MASTER_URL",
    "token team_token master_token":
      "a token does not belong in this file: remove it, and give it to `tether init` or set TETHER_TOKEN",
    developer: "your name is set by `tether init --developer NAME` or TETHER_DEVELOPER, not in this file",
    insecure: "TLS is waived by `tether init --insecure` or TETHER_INSECURE=1, not in this file",
    "ca ca_file": "an authority is named by `tether init --ca-file FILE` or TETHER_CA_FILE, not in this file",
  }).flatMap(([keys, advice]) => names(keys).map((key) => [key, advice])),
);
const A_BUDGET = "expected a whole number of tokens, or 0 for no context";
export const A_SYNTHESIS_MODE = "expected off, api, claude, codex or opencode";

export const synthesisModeSchema = z.preprocess(
  (written) => (written === false || written === "capture-only" ? "off" : written),
  z.enum(["off", "api", "claude", "codex", "opencode"], A_SYNTHESIS_MODE),
);

export const secondsSchema = z.preprocess(
  (written) => {
    const [, amount, unit = ""] = /^(\d+(?:\.\d+)?) ?([smh]?)$/.exec(String(written)) ?? [];
    return typeof written === "string" && amount ? Number(amount) * (SECONDS_PER_UNIT[unit] ?? 1) : written;
  },
  z.number(A_DURATION).min(0, A_DURATION).max(MAX_SECONDS, A_DURATION),
);

const timeLimitSchema = secondsSchema.refine((seconds) => seconds > 0, "expected a time limit above 0");

/** A `repository_id`. One that is written as a remote is normalised like one, and so loses its credentials. */
const repositoryIdSchema = textField(AN_ID)
  .transform(normaliseId)
  .refine(isRepositoryId, `expected ${AN_ID}`);

const listOf = (what: string): z.ZodType<string[]> =>
  z.array(textField("text"), `expected a list of ${what}`);

const shape = {
  on_conflict: z.enum(["wait", "replan", "fail"], "expected wait, replan or fail"),
  idle_release: secondsSchema,
  pause_release: secondsSchema,
  base_branch: textField("a branch's name"),
  unmerged: z.enum(["sync", "hold", "handoff"], "expected sync, hold or handoff"),
  concepts: z.record(
    z.string().trim().min(1),
    z
      .preprocess(
        (targets) => (typeof targets === "string" ? [targets] : targets),
        listOf(TARGETS).refine((targets) => targets.length > 0, `expected a list of ${TARGETS}`),
      )
      .pipe(declaredConceptSchema.shape.targets),
    "expected `name: [path, path#Symbol, ...]` lines",
  ),
  shared_files: listOf("globs"),
  // An entry matches a command's first words, so the wildcard that agents' own rules end with is implied.
  safe_commands: listOf("commands").transform((commands) =>
    commands.map((command) => command.replace(/[ :]\*$/, "")),
  ),
  safe_tools: listOf("tools' names"),
  verify: gatesField,
  worktree_dir: textField("a folder"),
  worktree_setup: gatesField,
  gate_timeout: timeLimitSchema,
  command_timeout: timeLimitSchema,
  model: modelField,
  max_steps: countField,
  context_tokens: z.int(A_BUDGET).min(0, A_BUDGET),
};
const synthesisShape = {
  synthesis: synthesisModeSchema,
  synthesis_model: textField("a model's name"),
  synthesis_daily_calls: countField,
};
const sharedShape = z.object(shape).partial().shape;
const userSchema = mapping(
  { ...sharedShape, ...z.object(synthesisShape).partial().shape, endpoints: endpointsSchema.optional() },
  {
    ...JOINING_ADVICE,
    api_key: NO_KEYS_IN_FILES,
    repository_id: "repository_id names one repository, so it belongs in that repository's tether.yaml",
  },
);
const repositorySchema = mapping(
  { ...sharedShape, repository_id: repositoryIdSchema.optional() },
  {
    ...JOINING_ADVICE,
    api_key: NO_KEYS_IN_FILES,
    endpoints: ENDPOINTS_ARE_THE_USERS,
    ...Object.fromEntries(Object.keys(synthesisShape).map((key) => [key, SPENDING_IS_THE_USERS])),
  },
);

export type SettingsFile = z.infer<typeof userSchema> & z.infer<typeof repositorySchema>;
export type SynthesisMode = z.infer<typeof synthesisModeSchema>;
export type OnConflict = z.infer<typeof shape.on_conflict>;

/** Reads one YAML settings file. A file that is absent or empty, or a key with no value, sets nothing. */
export async function readSettingsFile(
  path: string,
  owner: "repository" | "user" = "repository",
): Promise<SettingsFile> {
  const text = readTextFile(path);
  const misnamed = path.replace(/\.yaml$/, ".yml");
  if (text === undefined && existsSync(misnamed))
    throw new TetherError(`${misnamed} would be ignored. Rename it to end in .yaml.`);
  if (text === undefined) return {};

  const { parseYaml } = await import("./yaml/parse.ts");
  const written = parseYaml(text, {
    subject: `settings in ${path}`,
    textKeys: ["base_branch", "verify", "repository_id", "worktree_dir", "worktree_setup"],
  });
  return checkWritten<SettingsFile>(written, owner === "user" ? userSchema : repositorySchema, (keyPath) =>
    keyPath[0] === "endpoints" ? keyPath : keyPath.slice(0, 1),
  );
}
