// The tools that read memory, and the one that labels it. None deletes or rewrites anything.
import * as z from "zod";
import { id, limit, type Tool, text, tool } from "../tool.ts";

export const MEMORY_TOOLS: Record<string, Tool> = {
  memory_search: tool({
    description:
      "Search what is remembered of earlier work in this repository: facts, threads of work, and sessions' results " +
      "and outputs. It matches words, not meanings.",
    input: { query: text("Words, identifiers or paths"), limit: limit(10) },
    isReadOnly: true,
    call: ({ query, limit }, { tether }) => tether(["mem", "search", `--limit=${limit}`, "--", query]),
  }),
  memory_context: tool({
    description: "Get the notes that are relevant to a task, and why each was chosen or left out.",
    input: { prompt: text("The task, as a user would put it") },
    isReadOnly: true,
    call: ({ prompt }, { tether }) => tether(["context", "--", prompt]),
  }),
  memory_show: tool({
    description: "Show one remembered item whole, with the sessions and traces that it came from.",
    input: { id: id("An id from memory_search, a pin's key, or some of the item's words") },
    isReadOnly: true,
    call: ({ id }, { tether }) => tether(["mem", "show", "--", id]),
  }),
  memory_threads: tool({
    description:
      "List the threads, which follow pieces of work across sessions. With an id, show one: its objective, steps, " +
      "decisions and failures.",
    input: {
      id: id("A thread's id").optional(),
      all: z.boolean().default(false).describe("List the dormant, completed and dropped ones too"),
    },
    isReadOnly: true,
    call: ({ id, all }, { tether }) =>
      tether(id ? ["thread", "show", "--", id] : ["thread", "list", ...(all ? ["--all"] : [])]),
  }),
  memory_episodes: tool({
    description: "List recent tasks, the notes that were shown in each, and whether those helped.",
    input: { id: id("Only this episode, session or note").optional(), limit: limit(10) },
    isReadOnly: true,
    call: ({ id, limit }, { tether }) => tether(["feedback", `--limit=${limit}`, ...(id ? ["--", id] : [])]),
  }),
  memory_feedback: tool({
    description:
      "Record the user's word on whether notes that were shown helped. Those that hurt rank lower afterwards. Use it " +
      "only when the user says so. It is refused to an agent that runs under `tether wrap`.",
    input: {
      id: id("An episode, a session or a note, from memory_episodes"),
      effect: z.enum(["helped", "hurt", "unknown"]),
    },
    isReadOnly: false,
    call: ({ id, effect }, { tether }) => tether(["feedback", "--", id, effect]),
  }),
};
