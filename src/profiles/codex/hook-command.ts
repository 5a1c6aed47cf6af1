// Codex's hooks are shell commands. Ours post the event to the shim and print its answer.
import { userInfo } from "node:os";
import { join } from "node:path";
import { shellQuote } from "../../core/text.ts";
import { CANNOT_PROCEED } from "../../session/agent-messages.ts";
import { realPathOf } from "../../system/executable.ts";
import { writePrivateFile } from "../../system/files.ts";
import { run } from "../../system/subprocess.ts";
import type { HookEndpoint, HookHandler, Trial } from "../kit/profile.ts";
import { cannotGuard } from "./off-switches.ts";

const ECHO = "echo";
const ECHO_TIMEOUT_MS = 20_000;

export interface HookCommands {
  /** The command that refuses what it was asked about if the shim does not answer. */
  blocking: string;
  /** The command that only fails then. Refusing a stop would send the agent back to work for ever. */
  reporting: string;
  close(): void;
}

/** Serves `handler`, and returns the cheapest commands that prove able to reach it. */
export async function serveHookCommands(trial: Trial, handler: HookHandler): Promise<HookCommands> {
  const endpoint = await trial.serveHooks(async (event, signal) =>
    event === ECHO ? {} : handler(event, signal),
  );
  for (const postCommand of [
    ...curlCommand(endpoint, trial.scratchFolder),
    nodeCommand(endpoint, trial.scratchFolder),
  ]) {
    const orElse = (failure: string): string =>
      `/bin/sh -c ${shellQuote(`${postCommand} 2>/dev/null || ${failure}`)}`;
    const reporting = orElse("exit 1");
    const printed = await echoThrough(reporting);
    if (printed === "{}")
      return {
        blocking: orElse(`{ echo "${CANNOT_PROCEED}" >&2; exit 2; }`),
        reporting,
        close: endpoint.close,
      };
    if (printed === undefined) continue;
    endpoint.close();
    throw cannotGuard(
      `${hookShell()} prints text of its own when it starts, which garbles every hook's answer. Silence ~/.zshenv or $BASH_ENV.`,
    );
  }
  endpoint.close();
  throw cannotGuard("its hooks cannot reach tether. Look for a firewall or sandbox that blocks 127.0.0.1.");
}

/**
 * The command that posts with curl, if that is installed. The token stays in a private file, as anyone can
 * read a command line.
 */
function curlCommand({ url, headers }: HookEndpoint, folder: string): string[] {
  const file = join(folder, "hook.curlrc");
  const lines = [
    `url = "${url}"`,
    ...Object.entries(headers).map(([name, value]) => `header = "${name}: ${value}"`),
    'noproxy = "*"',
    'data-binary = "@-"',
    "fail",
    "silent",
  ];
  writePrivateFile(file, lines.join("\n"));
  return realPathOf("curl").map((curl) => `${shellQuote(curl)} -q -K ${shellQuote(file)}`);
}

/** The command that posts with Node, which is slower to start than curl, but always there. */
function nodeCommand({ url, headers }: HookEndpoint, folder: string): string {
  const file = join(folder, "hook.cjs");
  const options = { method: "POST", headers, agent: false };
  writePrivateFile(
    file,
    `const relay = (answer) => answer.statusCode === 200 ? answer.pipe(process.stdout) : process.exit(1);
process.stdin.pipe(require("node:http").request(${JSON.stringify(url)}, ${JSON.stringify(options)}, relay));`,
  );
  return `NODE_OPTIONS= ${shellQuote(process.execPath)} ${shellQuote(file)}`;
}

/** What the command prints when it is run as Codex runs it; nothing if it fails. */
async function echoThrough(command: string): Promise<string | undefined> {
  const options = { cwd: process.cwd(), input: JSON.stringify(ECHO), timeoutMs: ECHO_TIMEOUT_MS };
  const file = hookShell();
  // Node's pipes are sockets, on which bash takes itself for a remote shell and reads other files.
  const args = [...(file.endsWith("/bash") ? ["--norc"] : []), "-c", command];
  const { code, stdout } = await run({ file, args }, options);
  return code === 0 ? stdout.trim() : undefined;
}

function hookShell(): string {
  try {
    const { shell } = userInfo();
    return (shell && /\/(?:ba|z)sh$/.test(shell) && realPathOf(shell)[0]) || "/bin/sh";
  } catch {
    // A container may run under a user id that has no account.
    return "/bin/sh";
  }
}
