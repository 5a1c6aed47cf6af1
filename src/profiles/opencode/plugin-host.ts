// The shim's end of the plugin: puts it where OpenCode will load it, and takes its requests.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { messageOf, TetherError } from "../../core/errors.ts";
import { writePrivateFile } from "../../system/files.ts";
import { launcherPath } from "../../system/installation.ts";
import type { LaunchEnvironment } from "../kit/launch-environment.ts";
import type { HookEndpoint, Trial } from "../kit/profile.ts";
import { findEnabledProviders } from "./enabled-providers.ts";
import { guardVariables, NO_PROVIDER } from "./guard-variables.ts";
import { cannotGuard, rejectOtherRepository } from "./off-switches.ts";
import {
  COMMENT_MARK,
  type PluginAnswers,
  type PluginLink,
  type PluginRequest,
  type PluginRequestOf,
  requestSchema,
} from "./protocol.ts";

/** The plugin's file. The package ships its source, and OpenCode runs TypeScript. */
const PLUGIN_SOURCE = join(dirname(launcherPath), "../src/profiles/opencode/plugin.ts");

export interface HostParts {
  trial: Trial;
  environment: LaunchEnvironment;
  forwardsEvents: boolean;
  onHello(): void;
  onFailure(failure: TetherError): void;
  answer(request: Exclude<PluginRequest, { kind: "hello" }>, signal: AbortSignal): Promise<object>;
}

export class PluginHost {
  private readonly parts: HostParts;
  private endpoint: HookEndpoint | undefined;
  private guardedPid: number | undefined;

  constructor(parts: HostParts) {
    this.parts = parts;
  }

  get hasLoaded(): boolean {
    return this.guardedPid !== undefined;
  }

  /** Returns the variables to start OpenCode with, `added` among them. */
  async install(added: Record<string, string> = {}): Promise<Record<string, string>> {
    const { trial, environment, forwardsEvents } = this.parts;
    const folder = join(trial.scratchFolder, "opencode");
    const plugin = join(folder, "tether.ts");
    const variables = { ...guardVariables(environment.env, pathToFileURL(plugin).href), ...added };
    writePrivateFile(plugin, readPluginSource());

    this.endpoint = await trial.serveHooks(async (event, signal) => {
      const request = requestSchema.parse(event);
      return request.kind === "hello" ? this.greet(request) : this.parts.answer(request, signal);
    });
    const link: PluginLink = {
      port: Number(new URL(this.endpoint.url).port),
      headers: this.endpoint.headers,
      forwardsEvents,
      noProvider: NO_PROVIDER,
      commentMark: COMMENT_MARK,
      ownVariables: Object.fromEntries(
        Object.keys(variables).map((name) => [name, environment.env[name] ?? null]),
      ),
    };
    writePrivateFile(join(folder, "link.json"), JSON.stringify(link));
    return variables;
  }

  /** The wrapped OpenCode has ended, and the next to load the plugin takes its place. */
  expectAnother(): void {
    this.guardedPid = undefined;
  }

  close(): void {
    this.endpoint?.close();
  }

  /**
   * Answers the hello that comes for each folder that OpenCode opens. Left unanswered, the plugin enables no
   * provider there.
   */
  private async greet(hello: PluginRequestOf<"hello">): Promise<PluginAnswers["hello"]> {
    const { trial, environment, onHello, onFailure } = this.parts;
    this.guardedPid ??= hello.pid;
    const isOutsider = hello.pid !== this.guardedPid;
    onHello();
    try {
      if (!isOutsider) await rejectOtherRepository(hello.directory, trial.workspace);
      return { isOutsider, enabledProviders: await findEnabledProviders(hello, environment.env, trial) };
    } catch (error) {
      if (!isOutsider) onFailure(error instanceof TetherError ? error : cannotGuard(messageOf(error)));
      throw error;
    }
  }
}

export function pluginMissing(outcome = ""): TetherError {
  return cannotGuard(
    `it did not load tether's plugin${outcome}. If it has named a bad option or config above, mend that. ` +
      "Otherwise look for a script that sets OPENCODE_PURE or OPENCODE_CONFIG_CONTENT.",
  );
}

function readPluginSource(): string {
  try {
    return readFileSync(PLUGIN_SOURCE, "utf8");
  } catch (error) {
    throw cannotGuard(`tether's plugin cannot be read (${messageOf(error)}). Reinstall tether.`);
  }
}
