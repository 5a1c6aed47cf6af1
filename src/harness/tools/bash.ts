import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { parse } from "unbash";
import type { Sandbox, ShellResult } from "../../system/sandbox/sandbox.ts";
import { unquoted } from "../loop/words.ts";
import { type CommandInput, type Tool, type ToolResult, UsageError } from "./tool.ts";

export interface BashParts {
  sandbox: Sandbox;
  cwd: string;
  timeoutMs: number;
  /** The sandbox lets nothing be written, so no command has to wait for anyone. */
  isReadOnly: boolean;
}

export function bashTool({ sandbox, cwd, timeoutMs, isReadOnly }: BashParts): Tool {
  return {
    name: "bash",
    usage: "bash COMMAND - run it in a new shell (or the script on stdin)",
    prepare(action) {
      const { script, stdin } = scriptOf(action, cwd);
      return {
        effect: isReadOnly ? { kind: "none" } : { kind: "shell", command: script, cwd, input: stdin },
        shell: script,
        run: async (signal) => describe(await sandbox.run(script, { timeoutMs, stdin, signal }), timeoutMs),
      };
    },
  };
}

function scriptOf({ rest, stdin, words }: CommandInput, cwd: string): { script: string; stdin?: string } {
  if (["", "-", "-s", "-c"].includes(rest)) {
    if (!stdin?.trim()) throw new UsageError("there is no command to run");
    return { script: stdin };
  }
  // An apostrophe in a comment or a here-document is no mistake, so the shell's grammar has the last word.
  if (hasSyntaxError(rest)) words();

  // Models also write what they would type at a shell: `bash -c 'ls'`, `bash -x build.sh`.
  const inline = /^-l?c\s+(.*)$/s.exec(rest)?.[1];
  if (inline && unquoted(inline) !== inline) return { script: unquoted(inline), stdin };
  const [first = ""] = rest.split(/\s/, 1);
  const isForBashItself = first.startsWith("-") || (first.endsWith(".sh") && existsSync(resolve(cwd, first)));
  return { script: isForBashItself ? `bash ${rest}` : unquoted(rest), stdin };
}

function hasSyntaxError(script: string): boolean {
  try {
    return Boolean(parse(script).errors?.length);
  } catch {
    return true;
  }
}

function describe({ ending, exitCode, output }: ShellResult, timeoutMs: number): ToolResult {
  if (ending === "exited" && exitCode === 0) return { output: output.trimEnd() };
  const why = {
    exited: `exit code ${exitCode}`,
    "timed out": `stopped at the time limit of ${timeoutMs / 1000} s`,
    aborted: "interrupted",
    "not started": "the command could not be started",
  }[ending];
  return {
    output: `${output.trimEnd()}\n[${why}]`.trimStart(),
    failed: true,
    failedByExit: ending === "exited",
  };
}
