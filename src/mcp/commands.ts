// Runs tether's commands for the tools. Each has a process of its own, so it does just what it does in a terminal, and
// nothing that it prints can reach the protocol's stream.
import { execFile } from "node:child_process";
import { TetherError } from "../core/errors.ts";
import { launcherPath } from "../system/installation.ts";
import { lendToken } from "../system/settings/team/token-loan.ts";
import { wrappingVariable } from "./caller.ts";

const MOST_BYTES = 256 * 1024 * 1024;

interface CommandOptions {
  /** The exit codes besides 0 that tell an outcome, and not an error. */
  outcomes?: number[] | undefined;
  signal?: AbortSignal | undefined;
}

export async function runTether(args: string[], { outcomes = [], signal }: CommandOptions): Promise<string> {
  const variables = { ...process.env, ...(await wrappingVariable()), NO_COLOR: "1" };
  const loan = await lendToken();
  const options = { env: loan.environment(variables), signal, maxBuffer: MOST_BYTES };
  return new Promise<string>((resolve, reject) => {
    const child = execFile(process.execPath, [launcherPath, ...args], options, (error, stdout, stderr) => {
      const said = [stdout.trimEnd(), stderr.trimEnd()].filter(Boolean).join("\n\n");
      if (!error || outcomes.some((code) => code === error.code)) resolve(said);
      else
        reject(
          new TetherError(
            stderr.trimEnd() || `\`tether ${args[0]}\` was ended: ${error.signal ?? error.code}.`,
          ),
        );
    });
    child.stdin?.end();
  }).finally(loan.end);
}
