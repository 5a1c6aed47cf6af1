import { printable } from "../../core/text.ts";
import { withinTokens } from "../../core/tokens.ts";
import type { SessionRecord } from "../../store/record.ts";

const TOKENS_PER_STAGE = 50;

/** All that a stage is told of those before it. It can look up the rest. */
export function digestOfStages(stages: readonly Pick<SessionRecord, "stage" | "result">[]): string {
  if (stages.length === 0) return "";
  const lines = stages.map(({ stage, result }) =>
    withinTokens(`- ${stage}: ${printable(result || "finished").replace(/\s+/g, " ")}`, TOKENS_PER_STAGE),
  );
  return ["Earlier stages (`agent read ID` shows one in full):", ...lines].join("\n");
}
