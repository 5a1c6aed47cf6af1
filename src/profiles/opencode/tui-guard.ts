// The guard for OpenCode's TUI, which is given a port. Its API carries the events, shows holds and resumes the agent.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, createServer, isIPv6 } from "node:net";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { writePrivateFile } from "../../system/files.ts";
import type { Guard } from "../kit/profile.ts";
import { TranscriptDeadline } from "../kit/transcript-deadline.ts";
import { OpenCodeApi } from "./api.ts";
import type { OpenCodeArguments } from "./arguments.ts";
import { feedEvents } from "./event-feed.ts";
import type { CheckedLaunch } from "./guard.ts";
import { proxyExemption } from "./guard-variables.ts";
import { OpenCodeHooks } from "./hooks.ts";
import { PluginHost, pluginMissing } from "./plugin-host.ts";
import { Toasts } from "./toasts.ts";

// Given a port, OpenCode's TUI reads its own event stream through it. On exit it aborts that read and
// prints the rejection, some 35 lines that look like a crash. Only code on the TUI's thread can catch it.
const TUI_PLUGIN = `export default {
  id: "tether-quiet-exit",
  async tui() {
    process.on("unhandledRejection", (reason) => {
      const isUnheard = process.listenerCount("unhandledRejection") === 1;
      if (isUnheard && reason?.name !== "AbortError") console.error(reason);
    });
  },
};
`;

export async function guardTui({ launch, args, environment, folder }: CheckedLaunch): Promise<Guard> {
  const { session, journal, log } = launch;
  const hostname = hostnameOf(args);
  const port = Number(args.value("--port")) || (await freePort());
  const password = environment.env.OPENCODE_SERVER_PASSWORD || randomBytes(24).toString("hex");
  const username = environment.env.OPENCODE_SERVER_USERNAME ?? "opencode";
  const api = new OpenCodeApi({ origin: `http://${hostname}:${port}`, username, password });
  const closing = new AbortController();
  const logged = (what: string) => (error: unknown) => {
    if (!closing.signal.aborted) log.warn({ err: error }, what);
  };

  const toasts = new Toasts((toast) =>
    api.showToast(hooks.conversation?.directory ?? folder, toast).catch(logged("a toast was not shown")),
  );
  const tellUser = (message: string): void => toasts.show([message], false);
  const hooks: OpenCodeHooks = new OpenCodeHooks({
    session,
    journal,
    env: environment.env,
    log,
    resumesByRerun: false,
    onPrompt: () => toasts.open(),
    onIdle: () => void stop().catch(logged("the agent was not resumed")),
    tellUser,
  });
  async function stop(): Promise<void> {
    const answer = await hooks.stop();
    if (!answer.action && answer.tellUser) tellUser(answer.tellUser);
    if (answer.action === "resume" && hooks.conversation)
      await api.resume(hooks.conversation, answer.tellAgent);
  }

  const host = new PluginHost({
    trial: launch,
    environment,
    forwardsEvents: false,
    onHello: () => {},
    onFailure: (failure) => session.fail(failure),
    answer: (request, signal) => hooks.answer(request, signal),
  });
  const env = await host.install({
    OPENCODE_SERVER_PASSWORD: password,
    ...proxyExemption(environment.env, hostname),
    ...quietExitVariables(environment.env, launch.scratchFolder),
  });
  async function checkPlugin(): Promise<void> {
    if (!host.hasLoaded) await api.openProject(folder);
    if (!host.hasLoaded) session.fail(pluginMissing());
  }

  const deadline = new TranscriptDeadline(launch);
  function onConnected(): void {
    deadline.meet();
    checkPlugin().catch(logged("the project did not open"));
  }

  const launcher = environment.launcherKeeping(Object.keys(env));
  return {
    command: { file: launcher.file, args: [...launcher.args, `--port=${port}`, ...args.without("--port")] },
    env,
    started() {
      deadline.start();
      void feedEvents({ api, hooks, log, onConnected }, closing.signal);
    },
    showStatus: (lines, isWaiting) => toasts.show(lines, isWaiting),
    async followUp(code) {
      if (code === 1 && !host.hasLoaded) session.fail(pluginMissing());
      return undefined;
    },
    async close() {
      closing.abort();
      deadline.meet();
      hooks.cancelStop();
      toasts.stopRefreshing();
      host.close();
      await api.close();
    },
  };
}

function hostnameOf(args: OpenCodeArguments): string {
  const given = args.value("--hostname");
  if (!given || given === "0.0.0.0" || given === "::") return "127.0.0.1";
  return isIPv6(given) ? `[${given}]` : given;
}

async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/**
 * The variable that loads `TUI_PLUGIN`, as a layer of the TUI's settings. If the user has set it themselves,
 * theirs stays.
 */
function quietExitVariables(env: NodeJS.ProcessEnv, scratchFolder: string): Record<string, string> {
  if (env.OPENCODE_TUI_CONFIG) return {};
  const plugin = join(scratchFolder, "opencode", "quiet-exit.js");
  const config = join(scratchFolder, "opencode", "tui.json");
  writePrivateFile(plugin, TUI_PLUGIN);
  writePrivateFile(config, JSON.stringify({ plugin: [pathToFileURL(plugin).href] }));
  return { OPENCODE_TUI_CONFIG: config };
}
