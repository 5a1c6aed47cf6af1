// The Chat Completions API, as Copilot CLI uses it.
import { chat, newsIn } from "./chat.mjs";

export const copilot = {
  ...chat,
  path: `/copilot${chat.path}`,
  read: (headers, { messages }) => ({
    author: headers["x-interaction-type"] === "conversation-subagent" ? "subagent" : "main",
    news: newsIn(messages),
  }),
};
