// Given a port, OpenCode's TUI reads its own event stream through it. On exit it aborts that read and
// prints the rejection, some 35 lines that look like a crash. Only code on the TUI's thread can catch it.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { writePrivateFile } from "../../system/files.ts";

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

/** The variable adds a layer to the user's TUI settings. If they have set it themselves, theirs stays. */
export function quietExitVariables(env: NodeJS.ProcessEnv, scratchFolder: string): Record<string, string> {
  if (env.OPENCODE_TUI_CONFIG) return {};
  const plugin = join(scratchFolder, "opencode", "quiet-exit.js");
  const config = join(scratchFolder, "opencode", "tui.json");
  writePrivateFile(plugin, TUI_PLUGIN);
  writePrivateFile(config, JSON.stringify({ plugin: [pathToFileURL(plugin).href] }));
  return { OPENCODE_TUI_CONFIG: config };
}
