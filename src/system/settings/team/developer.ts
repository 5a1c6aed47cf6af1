// The name by which a team knows a user.
import * as z from "zod";
import { TetherError } from "../../../core/errors.ts";
import { printable } from "../../../core/text.ts";

const LONGEST = 64;

export const developerSchema = z
  .string()
  .trim()
  .refine((name) => /[^\p{Cf}\s]/u.test(name) && name.length <= LONGEST && printable(name) === name);

export function parseDeveloper(text: string, source: string): string {
  const { data: name } = developerSchema.safeParse(text);
  if (name) return name;
  throw new TetherError(`invalid ${source}: expected a name of 1 to ${LONGEST} printable characters.`);
}
