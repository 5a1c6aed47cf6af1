// Which calls are taken for reads, and so run with no plan and no verdict.
import { readdirSync } from "node:fs";
import { printable, truncate } from "../../core/text.ts";
import { realDestination } from "../../system/paths.ts";
import type { Settings } from "../../system/settings/settings.ts";
import type { ToolEffect } from "../checkpoints.ts";
import { type Doubt, whyNotReadOnly } from "../shell/read-only.ts";

const LONGEST_REASON = 240;

type Vouched = Pick<Settings, "safeCommands" | "safeTools">;

/** Why a call is not taken for a read. Nothing if it is one. */
export function whyNotRead(effect: ToolEffect, { safeCommands, safeTools }: Vouched): Doubt | undefined {
  switch (effect.kind) {
    case "none":
    case "todo":
    case "delegate":
      return undefined;
    case "edit":
      return { reason: "it edits a file", writes: true };
    case "shell":
      if (effect.otherShell) return unproven(`no ${effect.otherShell} command is known to be read-only`);
      return whyNotReadOnly(effect.command, { cwd: realDestination(effect.cwd), safeCommands, namesIn });
    case "change": {
      const { tool, why } = effect;
      if (tool && safeTools.some((entry) => coversTool(entry, tool))) return undefined;
      return unproven(why ?? `${tool ? `\`${tool}\`` : "it"} is not known to be read-only`);
    }
  }
}

/**
 * Whether an entry of `safe_tools` names a tool. `*` stands for any text. As in Claude Code's rules,
 * `mcp__docs` covers that server and `Skill` every skill.
 */
function coversTool(entry: string, tool: string): boolean {
  const literals = entry.split("*").map((text) => text.replace(/\W/g, "\\$&"));
  return new RegExp(`^${literals.join(".*")}(?:$|__|\\()`).test(tool);
}

function unproven(reason: string): Doubt {
  return { reason: truncate(printable(reason), LONGEST_REASON), writes: false };
}

function namesIn(folder: string): string[] | undefined {
  try {
    return readdirSync(folder);
  } catch {
    return undefined;
  }
}
