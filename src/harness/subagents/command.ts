// The verbs that `agent` has in a session that may spawn subagents.
import { unquoted } from "../loop/words.ts";
import { type CommandInput, type PreparedCall, type Tool, UsageError } from "../tools/tool.ts";
import { readSpawnRequest } from "./spawn-request.ts";
import type { Subagents } from "./subagents.ts";

const HELP = `agent spawn [OPTIONS] GOAL starts a subagent, which knows only GOAL and the files. Options:
--worktree (it works on a copy, which agent wait merges), --read-only, --sandbox MODE, --no-network,
--tools A,B, --web-allow HOST, --max-tokens N, --subagents N (for it to spawn)
agent wait [NAME...] gives their results
agent send NAME TEXT answers, corrects or resumes one
agent drop NAME stops one, and goes on without its work`;

/** `recall` is the `agent` command that any session may have. */
export function withSubagents(recall: Tool, subagents: Subagents): Tool {
  const usage =
    "agent spawn [--worktree|--read-only] GOAL | agent wait | agent send NAME TEXT | agent drop NAME - " +
    `up to ${subagents.limit} subagents work beside you; wait brings their results and changes`;
  return {
    ...recall,
    usage: `${recall.usage}\n${usage}`,
    help: `${recall.usage}\n${HELP}`,
    async awaitReady({ rest }, signal) {
      const [verb, operands] = firstWordOf(rest);
      if (verb === "wait") await subagents.wait(namesIn(operands), signal);
    },
    prepare: (action) => prepare(subagents, action) ?? recall.prepare(action),
  };
}

function prepare(subagents: Subagents, { rest, stdin }: CommandInput): PreparedCall | undefined {
  const [verb, operands] = firstWordOf(rest);
  const changingNothing = (perform: () => Promise<string>): PreparedCall => ({
    effect: { kind: "none" },
    run: async () => ({ output: await perform() }),
  });
  if (verb === "query" || verb === "read") return undefined;
  if (verb === "spawn") {
    const request = readSpawnRequest(operands, stdin);
    return changingNothing(() => subagents.spawn(request));
  }
  if (verb === "wait") return subagents.collect(namesIn(operands));
  if (verb === "drop") {
    const [name, ...more] = namesIn(operands);
    if (!name || more.length > 0) throw new UsageError("agent drop needs one name");
    return changingNothing(() => subagents.drop(name));
  }
  if (verb !== "send") throw new UsageError("expected spawn, wait, send, drop, query or read");
  const [name, inline] = firstWordOf(operands);
  if (!name) throw new UsageError("agent send needs a name");
  const text = [unquoted(inline), stdin?.trim()].filter(Boolean).join("\n");
  return changingNothing(() => subagents.send(unquoted(name), text));
}

function firstWordOf(text: string): [word: string, rest: string] {
  const [word = ""] = text.split(/\s/, 1);
  return [word, text.slice(word.length).trim()];
}

function namesIn(text: string): string[] {
  return text.split(/[\s,"']+/).filter((name) => name !== "" && name !== "all" && name !== "--all");
}
