// Installs Qwen Code's guard for one launch. After a long wait, its TUI is resumed through its input file, and a
// headless run by running it again.
import { appendFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Command } from "../../system/executable.ts";
import { writePrivateFile } from "../../system/files.ts";
import { realDestination } from "../../system/paths.ts";
import { serveHookCommands } from "../kit/hook-command.ts";
import { guardFailure } from "../kit/launch-checks.ts";
import { LaunchEnvironment } from "../kit/launch-environment.ts";
import type { AgentLaunch, Guard, Trial } from "../kit/profile.ts";
import { TranscriptDeadline } from "../kit/transcript-deadline.ts";
import { QwenArguments } from "./arguments.ts";
import { CARRY_ON, QwenHooks } from "./hooks.ts";
import { readOnlyTest } from "./mcp-tools.ts";
import { rejectOffSwitches, watchSettings } from "./off-switches.ts";
import { HOOK_SHELL, probe, proofFor } from "./probe.ts";
import { AGENT, QwenSettings } from "./settings.ts";
import { QwenStatusLine } from "./status-line.ts";
import { patienceSecs, writeSystemSettings } from "./system-settings.ts";

export async function tryGuard(trial: Trial): Promise<string> {
  const qwen = checkedSettings(new QwenArguments([]), new LaunchEnvironment(trial.launcher));
  proofFor(trial, qwen).discard();
  return probe(trial, qwen);
}

export async function installGuard(launch: AgentLaunch): Promise<Guard> {
  const { session, headless, scratchFolder, log } = launch;
  const args = new QwenArguments(launch.args);
  const environment = new LaunchEnvironment(launch.launcher);
  const qwen = checkedSettings(args, environment);
  if (!proofFor(launch, qwen).isValid)
    await probe(launch, qwen, headless ? launch.transcriptTimeoutMs : undefined);

  const statusLine = headless ? undefined : new QwenStatusLine(scratchFolder, qwen);
  const inputFile = headless ? undefined : inputFileOf(args, qwen, scratchFolder);
  async function resumeTui(file: string): Promise<void> {
    if (await hooks.awaitResumption())
      appendFileSync(file, `${JSON.stringify({ type: "submit", text: CARRY_ON })}\n`);
  }
  const hooks: QwenHooks = new QwenHooks({
    ...launch,
    home: realDestination(qwen.home),
    patienceMs: 1000 * patienceSecs(),
    isReadOnly: readOnlyTest(args, qwen, log),
    onTurnEnded: () => {
      if (inputFile)
        resumeTui(inputFile).catch((error) => log.warn({ err: error }, "the agent was not resumed"));
    },
    statusLines: () => statusLine?.lines ?? [],
  });
  const deadline = new TranscriptDeadline(launch);
  const commands = await serveHookCommands(HOOK_SHELL, launch, (event, signal, name) => {
    deadline.meet();
    return hooks.answer(name, event, signal);
  });
  const env = writeSystemSettings(scratchFolder, qwen, { commands, statusLine: statusLine?.setting });
  const launcher = environment.launcherKeeping(Object.keys(env));
  const commandWith = (words: string[]): Command => ({ ...launcher, args: [...launcher.args, ...words] });
  const stopWatching = watchSettings(qwen, (failure) => session.fail(failure));
  const added = inputFile && !args.has("--input-file") ? [`--input-file=${inputFile}`] : [];

  return {
    command: commandWith([...added, ...launch.args]),
    env,
    started: () => headless && deadline.start(),
    showStatus: (lines) => statusLine?.show(lines),
    async followUp(code) {
      const conversation = headless && code === 0 && (await hooks.awaitResumption());
      if (!conversation) return undefined;
      checkedSettings(args, environment);
      return commandWith(args.resuming(conversation, CARRY_ON));
    },
    async close() {
      stopWatching();
      deadline.meet();
      commands.close();
      await hooks.close();
    },
  };
}

/** The settings that it would start with. Throws if it could not be guarded under them. */
function checkedSettings(args: QwenArguments, environment: LaunchEnvironment): QwenSettings {
  const { opaqueOption } = environment;
  if (opaqueOption)
    throw guardFailure(
      AGENT,
      `\`env ${opaqueOption}\` would drop its hooks. Put \`env\` before \`tether wrap\`.`,
    );
  const qwen = new QwenSettings(environment);
  rejectOffSwitches(args, qwen);
  return qwen;
}

/** The file from which the TUI takes prompts. It has only one, so the user's own is shared. */
function inputFileOf(args: QwenArguments, qwen: QwenSettings, scratchFolder: string): string {
  const files = qwen.files.filter((file) => file !== qwen.project);
  const own =
    args.value("--input-file") ??
    files.flatMap(({ settings }) => settings.dualOutput?.inputFile ?? []).at(-1);
  if (own) return resolve(qwen.cwd, own);
  const path = join(scratchFolder, "input.jsonl");
  writePrivateFile(path, "");
  return path;
}
