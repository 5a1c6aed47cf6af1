// What synthesis has spent, as the JSON of `tether stats` has it.
import type { Database } from "../../store/sqlite.ts";
import type { SynthesisMode, UserSettings } from "../../system/settings/settings.ts";
import { SynthesisStore } from "../sqlite/synthesis-store.ts";
import { startOfDay } from "./daily-cap.ts";

export interface SynthesisSpending {
  mode: SynthesisMode;
  calls_today: number;
  daily_calls: number;
  providers: { provider: string; calls: number; tokens: { input: number; output: number } }[];
}

export function spendingOf(database: Database, { synthesis }: UserSettings, now: number): SynthesisSpending {
  const store = new SynthesisStore(database);
  return {
    mode: synthesis.mode,
    calls_today: store.spentSince(startOfDay(now)).reduce((sum, { calls }) => sum + calls, 0),
    daily_calls: synthesis.dailyCalls,
    providers: store.spentSince(0).map(({ provider, calls, inputTokens, outputTokens }) => ({
      provider,
      calls,
      tokens: { input: inputTokens, output: outputTokens },
    })),
  };
}
