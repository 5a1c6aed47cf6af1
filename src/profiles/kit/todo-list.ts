import * as z from "zod";
import type { ToolEffect } from "../../session/checkpoints.ts";

const FINISHED = ["completed", "cancelled", "deleted"];

const listSchema = z.array(z.record(z.string(), z.unknown())).catch([]);

/** The effect of setting these items of a to-do list. Each agent has its own keys for an item's texts. */
export function todoEffect(list: unknown): ToolEffect {
  const items = listSchema
    .parse(list)
    .filter(({ status }) => !FINISHED.includes(String(status)))
    .flatMap((item) => Object.values(item).filter((value) => typeof value === "string"));
  return { kind: "todo", items };
}
