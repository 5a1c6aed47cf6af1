// Which variables a read-only command may set.
import { names } from "../../core/text.ts";
import type { Argument } from "./argument.ts";

const FORMATTING_ENVIRONMENT = names("LANG LC_ALL LC_COLLATE LC_CTYPE TZ NO_COLOR FORCE_COLOR");
const PAGERS = names("PAGER GH_PAGER GIT_PAGER");
const CAPITALISED_SCRATCH = names("BASE COUNT DIR FILE FILES NAME PATTERN REPO ROOT SRC");
// Lower-case names that steer a shell or a program; in zsh, `path` is PATH.
const SPECIAL_NAMES = names(`aliases argv auto_resume builtins commands dirstack fignore functions galiases
  histchars modules nameddirs options parameters prompt psvar saliases signals status userdirs watch`);
const SPECIAL_FAMILIES =
  /^(?:cd|f|mail|man|module_)?path$|^(?:dis|npm|pnpm|yarn|zle|zsh)_|_(?:functions|proxy)$/;

/** Whether setting this shell variable cannot change what later commands run. */
export function isScratchVariable(name: string): boolean {
  if (/^[A-Z]$/.test(name) || CAPITALISED_SCRATCH.includes(name)) return true;
  return /^[a-z][a-z\d_]*$/.test(name) && !SPECIAL_NAMES.includes(name) && !SPECIAL_FAMILIES.test(name);
}

/** Whether `name=value` in front of a command only changes how it treats text. */
export function isHarmlessEnvironment(name: string, { literal }: Argument): boolean {
  if (name === "IFS") return /^[\s,:=|]*$/.test(literal ?? "?");
  if (PAGERS.includes(name)) return literal === "" || literal === "cat";
  if (name === "GIT_OPTIONAL_LOCKS") return literal === "0";
  return FORMATTING_ENVIRONMENT.includes(name) && literal !== undefined && /^[\w.-]*$/.test(literal);
}
