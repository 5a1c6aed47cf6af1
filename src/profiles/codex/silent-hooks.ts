// A hook says where the rollout is. If none comes, the rollout is found among the files that the agent has open,
// since by name and folder it could as well be another Codex's.
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import type { Logger } from "../../system/logger.ts";
import type { JsonlTail } from "../kit/jsonl-tail.ts";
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
    for (const path of descendantsOf(String(process.pid)).flatMap(rolloutsOpenIn)) {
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

/** A process's descendants. Only its first thread is looked at, which is where a launcher starts the next program. */
function descendantsOf(pid: string): string[] {
  const children = orNone(
    () => readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? [],
  );
  return children.flatMap((child) => [child, ...descendantsOf(child)]);
}

function rolloutsOpenIn(pid: string): string[] {
  return orNone(() => readdirSync(`/proc/${pid}/fd`))
    .flatMap((descriptor) => orNone(() => [readlinkSync(`/proc/${pid}/fd/${descriptor}`)]))
    .filter((path) => ROLLOUT.test(path));
}

/** What `read` gives, or nothing if it fails: processes and descriptors come and go, and only Linux has /proc. */
function orNone(read: () => string[]): string[] {
  try {
    return read();
  } catch {
    return [];
  }
}
