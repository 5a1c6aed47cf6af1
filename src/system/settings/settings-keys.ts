// The keys of tether.yaml and of the user's config.yaml.
import * as z from "zod";
import { names } from "../../core/text.ts";
import { declaredConceptSchema } from "../../intents/claim.ts";
import { isRepositoryId, MAX_REPOSITORY_ID, normaliseId } from "../git/remote.ts";
import { endpointsSchema, NO_KEYS_IN_FILES } from "./endpoints.ts";
import { secondsSchema, synthesisModeSchema } from "./values.ts";
import { countField, gatesField, modelField, textField } from "./yaml/fields.ts";
import { errorForAll, parseAroundMistakes } from "./yaml/mistakes.ts";
import { isMapping, type KeyPath, mapping, mistakesOf, quotable } from "./yaml/written.ts";

const TARGETS = "paths, globs or path#Symbol";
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
export type OnConflict = z.infer<typeof shape.on_conflict>;

/** Says whether a branch exists. */
export type BranchCheck = (name: string) => Promise<boolean>;

/** The settings in a file's text, or one error that has all its mistakes. */
export async function parseSettings(
  text: string,
  path: string,
  owner: "repository" | "user",
  hasBranch?: BranchCheck,
): Promise<SettingsFile> {
  const subject = `settings in ${path}`;
  const { written, mistakes } = parseAroundMistakes(text, {
    subject,
    textKeys: ["base_branch", "verify", "repository_id", "worktree_dir", "worktree_setup"],
  });
  const { data, error } = (owner === "user" ? userSchema : repositorySchema).safeParse(written.value);
  const label = (keyPath: KeyPath): KeyPath => (keyPath[0] === "endpoints" ? keyPath : keyPath.slice(0, 1));
  mistakes.push(...mistakesOf(written, error?.issues ?? [], label));

  const { data: base } = shape.base_branch.safeParse(isMapping(written.value) && written.value.base_branch);
  if (base && hasBranch && !(await hasBranch(base))) {
    const reason = `base_branch "${quotable(base)}" is no branch here or on a remote. Fetch it, or correct the name`;
    mistakes.push(written.invalid(reason, ["base_branch"]));
  }
  if (data && mistakes.length === 0) return data;
  throw errorForAll(subject, mistakes);
}
