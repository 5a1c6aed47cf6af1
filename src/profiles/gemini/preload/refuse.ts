import { writeSync } from "node:fs";
import { ExitCode } from "../../../core/errors.ts";

/** Ends Gemini at once, as it would go on with no guard. */
export function refuse(why: string): never {
  writeSync(2, `tether: cannot guard Gemini CLI: ${why}\n`);
  process.exit(ExitCode.guardMissing);
}

export function refuseVersion(sign: string): never {
  refuse(`this version has changed within (${sign}). Update tether, or install an earlier Gemini CLI.`);
}
