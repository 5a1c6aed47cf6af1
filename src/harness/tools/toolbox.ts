// Which commands a session has.
import { TetherError } from "../../core/errors.ts";
import type { SessionRecord } from "../../store/record.ts";
import type { CustomTool } from "../api.d.ts";
import type { Records } from "../records.ts";
import type { RunSpec } from "../spec.ts";
import { withSubagents } from "../subagents/command.ts";
import type { Subagents } from "../subagents/subagents.ts";
import { agentTool } from "./agent.ts";
import { type BashParts, bashTool } from "./bash.ts";
import { checkCustomTools, customTool } from "./custom.ts";
import { editTool } from "./edit.ts";
import { memTool } from "./mem.ts";
import type { Tool } from "./tool.ts";
import { WEB, webTool } from "./web.ts";

export interface ToolParts extends BashParts {
  records: Records;
  session: SessionRecord;
  subagents: Subagents | undefined;
  longestOutput: number;
}

type Wanted = Pick<RunSpec, "tools" | "webAllow">;

/** `web` is not among them: a session has it if it has hosts, and a custom tool may have the name otherwise. */
const BUILT_IN = new Map<string, (parts: ToolParts) => Tool>([
  ["bash", bashTool],
  ["edit", editTool],
  ["mem", ({ records, session }) => memTool({ notes: records.notes, sessionId: session.id })],
  [
    "agent",
    ({ records, session, subagents }) => {
      const recall = agentTool(records, session);
      return subagents ? withSubagents(recall, subagents) : recall;
    },
  ],
]);

/** The names of the built-in and custom tools. Throws if a custom one is ill-formed. */
export function knownToolNames(custom: readonly CustomTool[]): string[] {
  checkCustomTools(custom, [...BUILT_IN.keys(), "done"]);
  return [...BUILT_IN.keys(), ...custom.map(({ name }) => name)];
}

export function requireTools({ tools, webAllow }: Wanted, custom: readonly CustomTool[]): void {
  if (webAllow?.length) checkCustomTools(custom, [WEB]);
  const known = [...knownToolNames(custom), ...(webAllow?.length ? [WEB] : [])];
  const unknown = tools.find((name) => !known.includes(name));
  if (unknown === undefined) return;
  if (unknown === WEB)
    throw new TetherError("the tool web needs hosts to fetch from. Give --web-allow HOST.");
  throw new TetherError(
    `there is no tool "${unknown}". The tools are ${known.join(", ")}; a custom one exists only in the program that defines it.`,
  );
}

export function openTools(wanted: Wanted, custom: readonly CustomTool[], parts: ToolParts): Tool[] {
  const { tools, webAllow: hosts = [] } = wanted;
  requireTools(wanted, custom);
  const named = tools.flatMap((name) => {
    const own = custom.find((tool) => tool.name === name);
    return own ? customTool(own, parts) : (BUILT_IN.get(name)?.(parts) ?? []);
  });
  return hosts.length > 0 ? [...named, webTool({ hosts, longestOutput: parts.longestOutput })] : named;
}
