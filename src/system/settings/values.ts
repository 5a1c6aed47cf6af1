// The values that a variable can set as well as a file.
import * as z from "zod";

// Node's timers overflow at 24.8 days.
const MAX_SECONDS = 20 * 24 * 3600;
const SECONDS_PER_UNIT: Record<string, number> = { "": 1, s: 1, m: 60, h: 3600 };
const A_DURATION = "expected seconds from 0 to 20 days, or a duration such as 90s, 5m or 1h";
export const A_SYNTHESIS_MODE = "expected off, api, claude, codex or opencode";

export const synthesisModeSchema = z.preprocess(
  (written) => (written === false || written === "capture-only" ? "off" : written),
  z.enum(["off", "api", "claude", "codex", "opencode"], A_SYNTHESIS_MODE),
);

export const secondsSchema = z.preprocess(
  (written) => {
    const [, amount, unit = ""] = /^(\d+(?:\.\d+)?) ?([smh]?)$/.exec(String(written)) ?? [];
    return typeof written === "string" && amount ? Number(amount) * (SECONDS_PER_UNIT[unit] ?? 1) : written;
  },
  z.number(A_DURATION).min(0, A_DURATION).max(MAX_SECONDS, A_DURATION),
);

export type SynthesisMode = z.infer<typeof synthesisModeSchema>;
