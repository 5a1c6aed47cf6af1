// A library user's own command.
import { TetherError } from "../../core/errors.ts";
import type { CustomTool } from "../api.d.ts";
import type { Tool } from "./tool.ts";

/**
 * A custom tool as a command. It runs in the user's process, where no sandbox reaches, so a read-only session
 * trusts its `readOnly`.
 */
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
          const result: unknown = await unlessAborted(
            async () => custom.run({ args, stdin, cwd, signal }),
            signal,
          );
          return { output: typeof result === "string" ? result : (JSON.stringify(result) ?? "") };
        },
      };
    },
  };
}

/** A tool that ignores its signal must not keep the session from stopping. */
function unlessAborted<T>(work: () => Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const abandon = (): void => reject(new Error("this was interrupted, and may have run in part"));
    signal.addEventListener("abort", abandon, { once: true });
    work()
      .then(resolve, reject)
      .finally(() => signal.removeEventListener("abort", abandon));
  });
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
