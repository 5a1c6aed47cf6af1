import { resolve } from "node:path";
import * as z from "zod";
import type { ToolEffect } from "../../session/checkpoints.ts";

const text = z.string().optional().catch(undefined);
const inputSchema = z.object({ command: text, cmd: text, cwd: text, workdir: text });

/** The effect of a tool that no profile knows. One that is given a command, as an MCP terminal is, may well run it. */
export function effectOfUnknownTool(tool: string, input: unknown, cwd: string): ToolEffect {
  const given = inputSchema.safeParse(input).data;
  const command = given?.command ?? given?.cmd;
  if (!command) return { kind: "change", tool };
  return { kind: "change", tool, mayRun: { command, cwd: resolve(cwd, given?.cwd ?? given?.workdir ?? "") } };
}
