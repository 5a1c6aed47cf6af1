import { startAgent } from "../acting.ts";
import { bash, call, delegate } from "../scripted-model.mjs";

export const claude = {
  name: "claude",
  read: (file_path) => call("Read", { file_path }),
  write: (file_path, content) => call("Write", { file_path, content }),
  /** `old` and `text` are whole lines. */
  edit: (file_path, old, text) => call("Edit", { file_path, old_string: old, new_string: text }),
  shell: bash,
  /** The blocks of a reply that starts one subagent. */
  delegate: () => [delegate()],

  /** Runs it under `tether wrap` on a prompt, allowed to edit and run commands with no question asked. */
  async start(mode, sandbox, model, options = {}) {
    const agent = await startAgent(mode, sandbox, model, options);
    const interrupt = () =>
      agent.terminal ? agent.terminal.press("\x1b") : process.kill(agent.pid, "SIGTERM");
    return { ...agent, interrupt };
  },
};
