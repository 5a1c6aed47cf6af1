// Counts the steps that went wrong, by model and by command.
import type { Friction } from "../../store/record.ts";
import { commandGroupOf } from "./command-group.ts";
import type { FrictionStep } from "./stats-store.ts";

const MOST_COMMANDS = 10;

export type FrictionCounts = Record<Friction, number>;

export interface CommandStats {
  command: string;
  count: number;
  friction: FrictionCounts;
}

export function tallyFriction(steps: FrictionStep[]): {
  byModel: Map<string, FrictionCounts>;
  commands: CommandStats[];
} {
  const byModel = new Map<string, FrictionCounts>();
  const byCommand = new Map<string, FrictionCounts>();
  for (const [model, kind, toolCmd, gate] of steps) {
    countIn(byModel, model, kind);
    const command = gate === null ? commandGroupOf(toolCmd ?? "") : `gate ${gate}`;
    if (command) countIn(byCommand, command, kind);
  }
  const commands = [...byCommand]
    .map(([command, friction]) => ({ command, count: sumOf(friction), friction }))
    .sort((a, b) => b.count - a.count || (a.command < b.command ? -1 : 1));
  return { byModel, commands: commands.slice(0, MOST_COMMANDS) };
}

export function noFriction(): FrictionCounts {
  return { nudge: 0, loop_stall: 0, syntax_error: 0, tool_error: 0, gate_fail: 0 };
}

function countIn(tally: Map<string, FrictionCounts>, key: string, kind: Friction): void {
  const counts = tally.get(key) ?? noFriction();
  counts[kind]++;
  tally.set(key, counts);
}

function sumOf(counts: FrictionCounts): number {
  return Object.values(counts).reduce((sum, count) => sum + count, 0);
}
