import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import tty from "node:tty";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { clearProgress, showProgress, withProgress } from "../../../src/cli/views/progress.ts";

let shown: string;

beforeEach(() => {
  shown = "";
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  vi.stubEnv("TERM", "xterm");
  vi.spyOn(tty, "isatty").mockReturnValue(true);
  vi.spyOn(fs, "writeSync").mockImplementation((_, bytes) => {
    shown += String(bytes).replace("\r\x1b[K", "|");
    return bytes.length;
  });
  syncBuiltinESMExports();
});
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
  syncBuiltinESMExports();
});

test("a short wait shows nothing, then or later", async () => {
  await withProgress("exporting", () => vi.advanceTimersByTime(400));
  vi.advanceTimersByTime(1000);
  expect(shown).toBe("");
});

test("short steps that add up to a long wait show from then on", () => {
  for (const step of ["one", "two", "three"]) {
    showProgress(step);
    vi.advanceTimersByTime(300);
  }
  clearProgress();
  expect(shown).toBe("|tether: two…|tether: three…|");
});

test("large work that blocks shows before it begins", async () => {
  expect(await withProgress("importing", () => shown, 50e6)).toBe("|tether: importing…");
});
