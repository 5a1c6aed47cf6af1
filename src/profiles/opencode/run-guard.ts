// `opencode run` opens no port and exits when idle. So the plugin passes its events on, and it is resumed
// by running it again.
import { nameSet } from "../../core/text.ts";
import type { Command } from "../../system/executable.ts";
import type { Guard } from "../kit/profile.ts";
import { TranscriptDeadline } from "../kit/transcript-deadline.ts";
import type { OpenCodeArguments } from "./arguments.ts";
import type { CheckedLaunch } from "./guard.ts";
import { type Conversation, OpenCodeHooks } from "./hooks.ts";
import { PluginHost, pluginMissing } from "./plugin-host.ts";

/** Options that a resumed run leaves out: they choose the conversation, the prompt, or who answers it. */
const NOT_REPEATED = nameSet(
  "--continue --session --fork --title --command --file --agent --model --variant",
);

export async function guardRun({ launch, args, environment }: CheckedLaunch): Promise<Guard> {
  const { session, journal, log } = launch;
  const deadline = new TranscriptDeadline(launch);
  const ignore = (): void => {};
  const hooks = new OpenCodeHooks({
    session,
    journal,
    env: environment.env,
    log,
    resumesByRerun: true,
    onPrompt: ignore,
    onIdle: ignore,
    tellUser: ignore,
  });
  const host = new PluginHost({
    trial: launch,
    environment,
    forwardsEvents: true,
    onHello: () => deadline.meet(),
    onFailure: (failure) => session.fail(failure),
    answer: (request, signal) =>
      hooks.answer(
        request.kind === "prompt" ? { ...request, text: unquoted(request.text) } : request,
        signal,
      ),
  });
  const env = await host.install();
  const launcher = environment.launcherKeeping(Object.keys(env));
  const commandWith = (words: string[]): Command => ({ ...launcher, args: [...launcher.args, ...words] });

  return {
    command: commandWith(launch.args),
    env,
    started: () => deadline.start(),
    showStatus: ignore,
    async followUp(code) {
      // With no plugin, OpenCode should find no model, and exit with 1 and a message that would mislead.
      if (code === 1 && !host.hasLoaded) session.fail(pluginMissing());
      if (code === 0 && !host.hasLoaded) session.fail(pluginMissing(", yet ran (check `git status`)"));
      if (code !== 0 || !hooks.conversation) return undefined;
      if ((await hooks.stop()).action !== "resume") return undefined;
      host.expectAnother();
      return commandWith(resumingArguments(args, hooks.conversation));
    },
    async close() {
      deadline.meet();
      host.close();
    },
  };
}

/** `run` puts quotes round a message that has a space in it. */
function unquoted(prompt: string): string {
  return /^"((?:\\"|[^"])*)"$/.exec(prompt)?.[1]?.replaceAll('\\"', '"') ?? prompt;
}

/**
 * The arguments that resume a conversation. The plugin puts the real message in: on the command line, other
 * users could read a handoff's diff.
 */
function resumingArguments(args: OpenCodeArguments, { sessionID, speaker }: Conversation): string[] {
  const chosen = {
    session: sessionID,
    agent: speaker?.agent,
    model: speaker && `${speaker.model.providerID}/${speaker.model.modelID}`,
    variant: speaker?.model.variant,
  };
  const options = Object.entries(chosen).flatMap(([name, value]) => (value ? [`--${name}=${value}`] : []));
  return ["run", "Continue", ...args.optionsExcept(NOT_REPEATED), ...options];
}
