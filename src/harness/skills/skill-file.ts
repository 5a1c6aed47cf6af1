// A skill's Markdown: optional front matter, then the instructions.
import * as z from "zod";
import { TetherError } from "../../core/errors.ts";
import { nearMiss } from "../../core/spelling.ts";
import { gatesField, modelField, textField, toolsField } from "../../system/settings/yaml/fields.ts";
import {
  checkWritten,
  isMapping,
  mapping,
  quotable,
  type WrittenValue,
} from "../../system/settings/yaml/written.ts";

export const FRONT_MATTER = {
  name: textField("a name").optional(),
  description: z.string("expected text").trim().optional(),
  model: modelField.optional(),
  tools: toolsField.optional(),
  verify: gatesField.optional(),
};
const KEYS = Object.keys(FRONT_MATTER);
const frontMatterSchema = mapping(FRONT_MATTER);

const OPENING = /^\s*---+[ \t]*\n/;
const CLOSING = /^(?:---+|\.\.\.)[ \t]*$/m;
// A value, and the indented lines that carry it on. A line that starts with one of our keys never does.
const PROSE = new RegExp(
  `^(description|argument-hint|when[-_]to[-_]use):[ \\t]+(\\S.*(?:\\n[ \\t]+(?!(?:${KEYS.join("|")}):)\\S.*)*)`,
  "gim",
);
const QUOTED_OR_BLOCK = /^(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')\s*(?:#.*)?$|^[|>][-+\d]*\s*(?:$|[\n#])|^#/s;

export type SkillFile = z.infer<typeof frontMatterSchema> & { instructions: string };

export async function parseSkillFile(text: string, path: string): Promise<SkillFile> {
  const subject = `skill ${path}`;
  const invalid = (cause: string): TetherError => new TetherError(`invalid ${subject}, line 1: ${cause}.`);
  if (text.trim() === "") throw invalid("the file is empty; write the instructions in it");
  const [opening] = OPENING.exec(text) ?? [];
  if (!opening) {
    if (hasStrayFrontMatter(text))
      throw invalid("front matter needs a line of --- first, with nothing above it");
    return { instructions: text.trim() };
  }

  const rest = text.slice(opening.length);
  const closing = CLOSING.exec(rest);
  if (!closing) throw invalid("the front matter never ends; close it with a line of ---");
  const yaml = opening.replace(/[^\n]/g, "") + quoteProse(rest.slice(0, closing.index));
  const { parseYaml } = await import("../../system/settings/yaml/parse.ts");
  const written = parseYaml(yaml, { subject, textKeys: ["name", "description", "verify"] });
  return {
    ...checkWritten(withoutOtherAgentsKeys(written), frontMatterSchema),
    instructions: rest.slice(closing.index + closing[0].length).trim(),
  };
}

/** Whether there is front matter below the top. It would pass for instructions, and its gates would never run. */
function hasStrayFrontMatter(text: string): boolean {
  const prose = text.replace(/^```.*?^```/gms, "");
  const gates = prose.search(/^verify:/m);
  return gates !== -1 && prose.includes("\n---", gates);
}

/**
 * Quotes the values that are prose. Other agents take them as plain text, so skills in the wild have bare
 * colons in them.
 */
function quoteProse(yaml: string): string {
  return yaml.replace(PROSE, (whole, key: string, value: string) => {
    const needsQuotes = /:(?:\s|$)|\s#\S|^[^\p{L}\p{N}]/u.test(value) && !QUOTED_OR_BLOCK.test(value);
    return needsQuotes ? `${key}: '${value.replaceAll("'", "''")}'` : whole;
  });
}

function withoutOtherAgentsKeys(written: WrittenValue): WrittenValue {
  const { value, invalid } = written;
  if (!isMapping(value)) return written;
  for (const key of Object.keys(value)) {
    // `mode` is a key of OpenCode's and Copilot's.
    if (KEYS.includes(key) || key === "mode") continue;
    const meant = /^(?:gates?|verify.+)$/i.test(key) ? "verify" : nearMiss(key, KEYS);
    if (meant) throw invalid(`unknown key "${quotable(key)}"; write "${meant}", or remove it`, [key]);
  }
  return { invalid, value: Object.fromEntries(Object.entries(value).filter(([key]) => KEYS.includes(key))) };
}
