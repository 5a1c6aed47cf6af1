import { basename } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { shellQuote } from "../core/text.ts";
import type { GateResult } from "../store/record.ts";
import type { Sandbox } from "../system/sandbox/sandbox.ts";

const SYNTAX_ERROR_STATUS = 2;
const SHELL_STATUSES = new Map([
  [126, "a command in it is not executable"],
  [127, "a command or script in it was not found"],
]);

/** How programs say that the script they were given is not there, with a status that a failing check has too. */
const MISSING_SCRIPT = [
  /^\S*sh: \d+: (?:cannot|Can't) open (.+?)(?:: No such file.*)?$/m,
  // A module that the script asks for has a require stack, or is "imported from" somewhere.
  /^Error: Cannot find module '(.+)'\n(?:\s+at .*\n)+\s+code: 'MODULE_NOT_FOUND',\n\s+requireStack: \[\]/m,
  /^\S*python[\d.]*: can't open file '(.+)': \[Errno 2\]/im,
  /^npm (?:error|ERR!) Missing script: "(.+)"$/m,
  /^g?make: \*\*\* No rule to make target [`']([^']+)'\.\s+Stop\.$/m,
];
const NO_MANIFEST = /^npm (?:error|ERR!) enoent .*ENOENT.*package\.json/m;

interface Limits {
  timeoutMs: number;
  signal: AbortSignal;
}

export interface GateRun {
  result: GateResult;
  /** Why it is broken, if it is. */
  cause: string | undefined;
}

/** Runs one gate, and tells a failing check from a broken gate. Nothing if it was aborted. */
export async function runGate(
  command: string,
  sandbox: Pick<Sandbox, "run">,
  limits: Limits,
): Promise<GateRun | undefined> {
  const { ending, exitCode, durationMs, ...ran } = await sandbox.run(command, limits);
  const output = stripVTControlCharacters(ran.output);

  let cause: string | undefined;
  if (ending === "not started") cause = "it could not be started";
  else if (ending === "timed out") cause = `it did not end within ${limits.timeoutMs / 1000} s`;
  else if (exitCode !== 0) cause = SHELL_STATUSES.get(exitCode ?? 0) ?? missingScript(command, output);
  if (!cause && exitCode === SYNTAX_ERROR_STATUS) {
    const parsed = await sandbox.run(`"$0" -n -c -- ${shellQuote(command)}`, limits);
    if (parsed.exitCode === SYNTAX_ERROR_STATUS) cause = "it has a syntax error";
  }
  if (ending === "aborted" || limits.signal.aborted) return undefined;
  const outcome = cause ? "broken" : exitCode === 0 ? "passed" : "failed";
  return { result: { command, outcome, exitCode, output, durationMs }, cause };
}

/**
 * Says which script is missing, if the gate itself names it. One that its tests look for is the work's
 * business.
 */
function missingScript(command: string, output: string): string | undefined {
  const named = command.split(/[\s;&|()'"]+/).map((word) => basename(word));
  if (named.includes("npm") && NO_MANIFEST.test(output)) return "there is no package.json";
  const script = MISSING_SCRIPT.flatMap((pattern) => pattern.exec(output)?.[1] ?? [])
    .map((path) => basename(path))
    .find((name) => named.includes(name));
  return script && `its script ${script} does not exist`;
}
