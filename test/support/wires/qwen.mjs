// The Chat Completions API, as Qwen Code uses it. Only its system prompt marks a subagent's request.
import { chat, newsIn } from "./chat.mjs";

export const qwen = {
  ...chat,
  path: `/qwen${chat.path}`,
  read: (_, { messages }) => ({
    author: JSON.stringify(messages[0]).includes("subagent working for a parent") ? "subagent" : "main",
    news: newsIn(messages),
  }),
  shell: (command) => ({ type: "tool_use", name: "run_shell_command", input: { command } }),
};
