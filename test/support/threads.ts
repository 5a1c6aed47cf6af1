import { newThread, withEvidence, withPlan } from "../../src/memory/threads/thread.ts";

export const HERE = { branch: "main", worktree: "/repo" };
export const by = (now = 1) => ({ sessionId: "s", now });

export const aThread = (fields = {}) => ({
  ...newThread({ id: crypto.randomUUID(), objective: "Expire sessions", ...HERE, now: Date.now() }),
  ...fields,
});

export const planned = (thread, steps, plan = {}) =>
  withPlan(thread, { summary: "Expire sessions", steps, ...plan }, { ...HERE, ...by(), intentId: "i" });

export const checked = (thread, outcome, { command = "npm test", tree = "t", output = "" } = {}) =>
  withEvidence(thread, { command, outcome, exitCode: outcome === "passed" ? 0 : 1, output, tree }, by());
