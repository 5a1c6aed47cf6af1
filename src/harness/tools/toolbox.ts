// Which commands a session has.
import { TetherError } from "../../core/errors.ts";
import type { SessionRecord } from "../../store/record.ts";
import type { CustomTool } from "../api.d.ts";
import type { Records } from "../records.ts";
import { agentTool } from "./agent.ts";
import { type BashParts, bashTool } from "./bash.ts";
import { checkCustomTools, customTool } from "./custom.ts";
import { editTool } from "./edit.ts";
import { memTool } from "./mem.ts";
import type { Tool } from "./tool.ts";

export interface ToolParts extends BashParts {
  records: Records;
  session: SessionRecord;
}

const BUILT_IN = new Map<string, (parts: ToolParts) => Tool>([
  ["bash", bashTool],
  ["edit", editTool],
  ["mem", ({ records, session }) => memTool({ notes: records.notes, sessionId: session.id })],
  ["agent", ({ records, session }) => agentTool(records, session)],
]);

/** The names of the built-in and custom tools. Throws if a custom one is ill-formed. */
export function knownToolNames(custom: readonly CustomTool[]): string[] {
  checkCustomTools(custom, [...BUILT_IN.keys(), "done"]);
  return [...BUILT_IN.keys(), ...custom.map(({ name }) => name)];
}

export function requireTools(names: readonly string[], custom: readonly CustomTool[]): void {
  const known = knownToolNames(custom);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown === undefined) return;
  throw new TetherError(
    `there is no tool "${unknown}". The tools are ${known.join(", ")}; a custom one exists only in the program that defines it.`,
  );
}

export function openTools(names: readonly string[], custom: readonly CustomTool[], parts: ToolParts): Tool[] {
  requireTools(names, custom);
  return names.flatMap((name) => {
    const own = custom.find((tool) => tool.name === name);
    return own ? customTool(own, parts) : (BUILT_IN.get(name)?.(parts) ?? []);
  });
}
