// The hooks of an agent that runs them as shell commands. Ours post the event to the shim and print its answer.
import { join } from "node:path";
import { shellQuote } from "../../core/text.ts";
import { CANNOT_PROCEED } from "../../session/agent-messages.ts";
import { realPathOf } from "../../system/executable.ts";
import { writePrivateFile } from "../../system/files.ts";
import { run } from "../../system/subprocess.ts";
import { guardFailure } from "./launch-checks.ts";
import type { HookEndpoint, HookHandler, Trial } from "./profile.ts";

const ECHO = "echo";
const ECHO_TIMEOUT_MS = 20_000;

/** The commands for an event's hook. The handler is given `name`, as not every agent's payload has it. */
export interface HookCommands {
  /** It refuses what it was asked about if the shim does not answer. Agents let a call run after any other failure. */
  blocking(name: string): string;
  /** It only fails then. Refusing a stop would send the agent back to work for ever. */
  reporting(name: string): string;
  /** It prints `output` if the shim does not answer within `limitSecs`, for an agent that will not wait for long. */
  answering(name: string, output: object, limitSecs: number): string;
  close(): void;
}

/** Serves `handler`, and returns the cheapest commands that prove able to reach it from the agent's `shell`. */
export async function serveHookCommands(
  { agent, shell }: { agent: string; shell: string },
  trial: Trial,
  handler: HookHandler,
): Promise<HookCommands> {
  const endpoint = await trial.serveHooks(async (event, signal, name, sendAhead) =>
    name === ECHO ? {} : handler(event, signal, name, sendAhead),
  );
  for (const post of [
    ...curlCommand(endpoint, trial.scratchFolder),
    nodeCommand(endpoint, trial.scratchFolder),
  ]) {
    const orElse = (failure: string) => (name: string) =>
      `/bin/sh -c ${shellQuote(`${post} ${endpoint.url}${name} 2>/dev/null || ${failure}`)}`;
    const blocking = orElse(`{ echo "${CANNOT_PROCEED}" >&2; exit 2; }`);
    const reporting = orElse("exit 1");
    // An answer that is cut short must not be printed.
    const answering = (name: string, output: object, limitSecs: number): string =>
      `/bin/sh -c ${shellQuote(
        `tether_answer=$(${post} ${endpoint.url}${name} --max-time ${limitSecs} 2>/dev/null) || tether_answer=${shellQuote(JSON.stringify(output))}; printf %s "$tether_answer"`,
      )}`;
    const printed = await echoThrough(shell, reporting(ECHO));
    if (printed === "{}") return { blocking, reporting, answering, close: endpoint.close };
    if (printed === undefined) continue;
    endpoint.close();
    throw guardFailure(
      agent,
      `${shell} prints text of its own when it starts, which garbles every hook's answer. Silence ~/.zshenv or $BASH_ENV.`,
    );
  }
  endpoint.close();
  throw guardFailure(
    agent,
    "its hooks cannot reach tether. Look for a firewall or sandbox that blocks 127.0.0.1.",
  );
}

/**
 * The command that posts with curl, if that is installed. The token stays in a private file, as anyone can
 * read a command line.
 */
function curlCommand({ headers }: HookEndpoint, folder: string): string[] {
  const file = join(folder, "hook.curlrc");
  const lines = [
    ...Object.entries(headers).map(([name, value]) => `header = "${name}: ${value}"`),
    'noproxy = "*"',
    'data-binary = "@-"',
    "fail",
    "no-buffer",
    "silent",
  ];
  writePrivateFile(file, lines.join("\n"));
  return realPathOf("curl").map((curl) => `${shellQuote(curl)} -q -K ${shellQuote(file)}`);
}

/** The command that posts with Node, which is slower to start than curl, but always there. */
function nodeCommand({ headers }: HookEndpoint, folder: string): string {
  const file = join(folder, "hook.cjs");
  const options = { method: "POST", headers, agent: false };
  writePrivateFile(
    file,
    `const fail = () => process.exit(1);
const relay = (answer) => answer.statusCode === 200 ? answer.on("error", fail).pipe(process.stdout) : fail();
if (process.argv[3] === "--max-time") setTimeout(fail, 1000 * process.argv[4]).unref();
process.stdin.pipe(require("node:http").request(process.argv[2], ${JSON.stringify(options)}, relay));`,
  );
  return `NODE_OPTIONS= ${shellQuote(process.execPath)} ${shellQuote(file)}`;
}

/** What the command prints when it is run as the agent runs it; nothing if it fails. */
async function echoThrough(file: string, command: string): Promise<string | undefined> {
  const options = { cwd: process.cwd(), input: "{}", timeoutMs: ECHO_TIMEOUT_MS };
  // Node's pipes are sockets, on which bash takes itself for a remote shell and reads other files.
  const args = [...(file.endsWith("/bash") ? ["--norc"] : []), "-c", command];
  const { code, stdout } = await run({ file, args }, options);
  return code === 0 ? stdout.trim() : undefined;
}
