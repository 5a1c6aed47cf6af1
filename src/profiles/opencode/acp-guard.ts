// The guard for `opencode acp`. The plugin passes its events on, and the shim resumes it with a prompt of its own.
import type { Guard } from "../kit/profile.ts";
import type { CheckedLaunch } from "./guard.ts";
import { OpenCodeHooks } from "./hooks.ts";
import { PluginHost, pluginMissing } from "./plugin-host.ts";

export async function guardAcp({ launch, environment }: CheckedLaunch): Promise<Guard> {
  const { session, journal, log, editor } = launch;
  const ignore = (): void => {};
  const hooks = new OpenCodeHooks({
    session,
    journal,
    env: environment.env,
    log,
    resumesByRerun: true,
    onPrompt: ignore,
    onIdle: ignore,
    tellUser: (message) => editor?.show(message),
  });
  const host = new PluginHost({
    trial: launch,
    environment,
    forwardsEvents: true,
    onHello: ignore,
    onFailure: (failure) => session.fail(failure),
    answer: (request, signal) => hooks.answer(request, signal),
  });
  const env = await host.install();
  const launcher = environment.launcherKeeping(Object.keys(env));

  return {
    command: { file: launcher.file, args: [...launcher.args, ...launch.args] },
    env,
    started: ignore,
    showStatus: ignore,
    async afterTurn(signal) {
      if (!host.hasLoaded) session.fail(pluginMissing());
      await hooks.awaitIdle();
      const answer = await hooks.stop(signal);
      if (!answer.action && answer.tellUser) editor?.show(answer.tellUser);
      return answer.action === "resume" ? answer.tellAgent : undefined;
    },
    close: async () => host.close(),
  };
}
