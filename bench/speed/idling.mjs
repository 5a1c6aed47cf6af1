import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { limitRow } from "./side-by-side.mjs";

/** What these processes use of a core, in all their threads, once they have been left alone for a while. */
export async function idleRow(what, pids, { settlingMs, quick }) {
  const seconds = quick ? 5 : 20;
  await sleep(settlingMs);
  const spent = () => pids.reduce((sum, pid) => sum + cpuSecondsOf(pid), 0);
  const before = spent();
  await sleep(seconds * 1000);
  return limitRow(what, ((spent() - before) / seconds) * 100, "% of a core", 0.5);
}

export function cpuSecondsOf(pid) {
  const nanosecondsOf = (thread) =>
    Number.parseInt(fs.readFileSync(`/proc/${pid}/task/${thread}/schedstat`), 10);
  return fs.readdirSync(`/proc/${pid}/task`).reduce((sum, thread) => sum + nanosecondsOf(thread), 0) / 1e9;
}
