// The main job, in the TUI of each agent whose own folder only `npm run test:profiles` runs.
import { describeBasics } from "../support/conformance/basics.ts";
import { codex } from "../support/drivers/codex.ts";
import { copilot } from "../support/drivers/copilot.ts";
import { gemini } from "../support/drivers/gemini.ts";
import { opencode } from "../support/drivers/opencode.ts";
import { pi } from "../support/drivers/pi.ts";
import { qwen } from "../support/drivers/qwen.ts";

for (const driver of [codex, copilot, gemini, opencode, pi, qwen]) describeBasics(driver, "TUI");
