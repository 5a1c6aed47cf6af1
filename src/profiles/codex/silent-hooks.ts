// A hook says where the rollout is. If none comes, the rollout is found among the files that the agent has open,
// since by name and folder it could as well be another Codex's.
import type { Logger } from "../../system/logger.ts";
import type { JsonlTail } from "../kit/jsonl-tail.ts";
import { descendantsOf, filesOpenIn } from "../kit/open-files.ts";
import { openRollout, type RolloutEvent } from "./rollout.ts";

const LOOK_EVERY_MS = 250;
const ROLLOUT = /\/rollout-[^/]+\.jsonl$/;

/** Calls `onPrompt` if the agent records a prompt, which it does only after that prompt's hook. Returns how to stop. */
export function watchForUnhookedPrompt(onPrompt: () => void, log: Logger): () => void {
  const since = Date.now();
  const tails = new Map<string, JsonlTail>();
  const onEvent = (event: RolloutEvent): void => {
    if (event.kind === "prompt" && event.at >= since) onPrompt();
  };
  const timer = setInterval(() => {
    for (const path of descendantsOf(String(process.pid)).flatMap((pid) => filesOpenIn(pid, ROLLOUT))) {
      if (!tails.has(path))
        tails.set(path, openRollout(path, { onEvent, onPresent: () => {}, log }).follow());
    }
    for (const tail of tails.values()) void tail.catchUp();
  }, LOOK_EVERY_MS);
  return () => {
    clearInterval(timer);
    for (const tail of tails.values()) void tail.close();
    tails.clear();
  };
}
