import { existsSync } from "node:fs";
import * as z from "zod";
import { declaredConceptSchema } from "../core/claim.ts";
import { messageOf, TetherError } from "../core/errors.ts";
import { readTextFile } from "./files.ts";

const MAX_FILE_CHARACTERS = 256 * 1024;
// Node's timers overflow at 24.8 days.
const MAX_SECONDS = 20 * 24 * 3600;
const SECONDS_PER_UNIT: Record<string, number> = { "": 1, s: 1, m: 60, h: 3600 };
const TARGETS = "paths, globs or path#Symbol";
const A_DURATION = "expected seconds from 0 to 20 days, or a duration such as 90s, 5m or 1h";

export const secondsSchema = z.preprocess(
  (written) => {
    const [, amount, unit = ""] = /^(\d+(?:\.\d+)?) ?([smh]?)$/.exec(String(written)) ?? [];
    return typeof written === "string" && amount ? Number(amount) * (SECONDS_PER_UNIT[unit] ?? 1) : written;
  },
  z.number(A_DURATION).min(0, A_DURATION).max(MAX_SECONDS, A_DURATION),
);

const listOf = (what: string): z.ZodType<string[]> =>
  z.array(z.string("expected text").trim().min(1, "expected text"), `expected a list of ${what}`);

const shape = {
  on_conflict: z.enum(["wait", "replan", "fail"], "expected wait, replan or fail"),
  idle_release: secondsSchema,
  base_branch: z.string("expected a branch's name").trim().min(1, "expected a branch's name"),
  unmerged: z.enum(["handoff", "hold"], "expected handoff or hold"),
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
};
const settingsFileSchema = z.strictObject(shape, "expected `key: value` lines").partial();

export type SettingsFile = z.infer<typeof settingsFileSchema>;
export type OnConflict = z.infer<typeof shape.on_conflict>;

/** Reads one YAML settings file. A file that is absent or empty, or a key with no value, sets nothing. */
export async function readSettingsFile(path: string): Promise<SettingsFile> {
  const text = readTextFile(path);
  const misnamed = path.replace(/\.yaml$/, ".yml");
  if (text === undefined && existsSync(misnamed))
    throw new TetherError(`${misnamed} would be ignored. Rename it to end in .yaml.`);
  if (text === undefined) return {};
  const invalid = (cause: string, offset = 0): TetherError => {
    const line = text.slice(0, offset).split("\n").length;
    return new TetherError(`invalid settings in ${path}, line ${line}: ${cause}.`);
  };
  if (text.length > MAX_FILE_CHARACTERS) throw invalid("the file is over the limit of 256 KB");

  const { isMap, isNode, isScalar, parseDocument, visit } = (await import("yaml")).default;
  const document = parseDocument(text, { prettyErrors: false, logLevel: "error" });
  const [syntaxError] = document.errors;
  if (syntaxError) throw invalid(syntaxError.message, syntaxError.pos[0]);

  visit(document, {
    Alias(_key, alias) {
      if (alias.resolve(document)) return;
      throw invalid(
        `*${alias.source} reads as an alias; put a glob that starts with * in quotes`,
        alias.range?.[0],
      );
    },
    Pair(_key, { key, value }) {
      // The branch 4.10 is not the number 4.1.
      const isBranch = isScalar(key) && key.value === "base_branch";
      if (isBranch && isScalar(value) && typeof value.value === "number") value.value = value.source;
    },
  });

  const pairs = isMap(document.contents) ? document.contents.items : [];
  for (const { key } of pairs) {
    if (isScalar(key) && Object.hasOwn(shape, String(key.value))) continue;
    const cause = `unknown key "${key}"; the keys are ${Object.keys(shape).join(", ")}`;
    throw invalid(cause, isNode(key) ? key.range?.[0] : 0);
  }

  let written: unknown;
  try {
    written = withoutEmptyKeys(document.toJS() ?? {});
  } catch (error) {
    throw invalid(messageOf(error));
  }
  const { data, error } = settingsFileSchema.safeParse(written);
  if (data) return data;
  const { path: keys = [], message } = error.issues[0] ?? {};
  const node = document.getIn(keys, true);
  const cause = keys.length > 0 ? `${String(keys[0])}: ${message}` : `${message}`;
  throw invalid(cause, isNode(node) ? node.range?.[0] : 0);
}

function withoutEmptyKeys(written: object): object {
  const isMapping = Object.getPrototypeOf(written) === Object.prototype;
  return isMapping
    ? Object.fromEntries(Object.entries(written).filter(([, value]) => value !== null))
    : written;
}
