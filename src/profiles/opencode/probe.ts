// Proves that this OpenCode, with this config, really loads a per-launch plugin.
import type { TetherError } from "../../core/errors.ts";
import { LaunchEnvironment } from "../kit/launch-environment.ts";
import type { Trial } from "../kit/profile.ts";
import { outcomeOf, TrialRuns } from "../kit/trial-runs.ts";
import { OpenCodeArguments } from "./arguments.ts";
import { AGENT, rejectOffSwitches } from "./off-switches.ts";
import { PluginHost, pluginMissing } from "./plugin-host.ts";
import { trialVariables } from "./trial-variables.ts";

/** Returns the agent's version. `debug config` loads the plugins, and calls no model. */
export async function tryGuard(trial: Trial, timeoutMs = Number.POSITIVE_INFINITY): Promise<string> {
  const environment = new LaunchEnvironment(trial.launcher);
  rejectOffSwitches(new OpenCodeArguments([]), environment);

  let failure: TetherError | undefined;
  const host = new PluginHost({
    trial,
    environment,
    forwardsEvents: false,
    onHello: () => {},
    onFailure: (why) => {
      failure = why;
    },
    answer: async () => ({}),
  });
  try {
    const variables = await host.install(trialVariables(environment.env, trial.scratchFolder));
    const runs = new TrialRuns(AGENT, environment.launcherKeeping(Object.keys(variables)));
    runs.transcriptTimeoutMs = timeoutMs;
    const version = await runs.version();
    const answer = await runs.run(["debug", "config"], { env: { ...process.env, ...variables } });
    if (failure) throw failure;
    if (!host.hasLoaded) throw pluginMissing(outcomeOf(answer));
    return version;
  } finally {
    host.close();
  }
}
