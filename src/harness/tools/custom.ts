// A library user's own command.
import { TetherError } from "../../core/errors.ts";
import type { CustomTool } from "../api.d.ts";
import type { Tool } from "./tool.ts";

/** It runs in the user's process, where no sandbox reaches, so a read-only session takes its word. */
export function customTool(
  custom: CustomTool,
  { cwd, isReadOnly }: { cwd: string; isReadOnly: boolean },
): Tool {
  const { name, usage, description, readOnly } = custom;
  return {
    name,
    usage: [usage ?? name, description].filter(Boolean).join(" - "),
    prepare({ words, stdin }) {
      if (isReadOnly && !readOnly)
        throw new Error(`${name} may change things, and this session is read-only`);
      const args = words();
      return {
        effect: { kind: readOnly ? "none" : "change" },
        run: async (signal) => {
          const result: unknown = await custom.run({ args, stdin, cwd, signal });
          return { output: typeof result === "string" ? result : (JSON.stringify(result) ?? "") };
        },
      };
    },
  };
}

export function checkCustomTools(tools: readonly CustomTool[], reserved: readonly string[]): void {
  const taken = new Set(reserved);
  for (const tool of tools) {
    if (
      typeof tool?.name !== "string" ||
      !/^[\p{L}\p{N}_-]+$/u.test(tool.name) ||
      typeof tool.run !== "function"
    )
      throw new TetherError("a custom tool needs a `name` of one word, and a `run` function.");
    if (taken.has(tool.name))
      throw new TetherError(`there is already a tool "${tool.name}". Give yours another name.`);
    taken.add(tool.name);
  }
}
