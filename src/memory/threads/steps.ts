// A thread's steps. A plan can open and supersede them; only the user, with evidence, can verify one.
import { TetherError } from "../../core/errors.ts";
import { shellWord, shortId } from "../../core/text.ts";
import { MAX_PLAN_STEPS } from "../../intents/plan.ts";
import { isSameText, lineOf } from "./text.ts";
import type { Thread, ThreadEvidence, ThreadStep } from "./thread-schema.ts";

const MOST_LASTING = MAX_PLAN_STEPS;
const MOST_SUPERSEDED = 30;

/**
 * The steps after a new plan. The user's own and the verified ones stay. The plan's follow in its order, and then
 * those that it dropped.
 */
export function amendSteps(steps: ThreadStep[], planned: string[]): ThreadStep[] {
  const texts = planned
    .map((text) => lineOf(text))
    .filter((text, index, all) => text && all.findIndex((other) => isSameText(other, text)) === index)
    .slice(0, MAX_PLAN_STEPS);
  if (texts.length === 0) return steps;
  let id = nextId(steps);
  const current = texts.map((text): ThreadStep => {
    const known = steps.find((step) => isSameText(step.text, text));
    if (!known) return { id: id++, text, origin: "plan", required: true, state: "open", verification: null };
    return known.state === "superseded" ? { ...known, state: "open" } : known;
  });
  const others = steps.filter((step) => !current.some(({ id }) => id === step.id));
  const superseded = others
    .filter((step) => !isLasting(step))
    .map((step): ThreadStep => ({ ...step, state: "superseded" }))
    .sort((a, b) => a.id - b.id)
    .slice(-MOST_SUPERSEDED);
  const staying = others.filter(isLasting);
  const inState = (state: ThreadStep["state"]): ThreadStep[] =>
    staying.filter((step) => step.state === state);
  return [...inState("verified"), ...current, ...inState("open"), ...superseded];
}

/** Adds a step of the user's. One that is there already becomes the user's, so that no plan can drop it. */
export function withStep(thread: Thread, written: string, required: boolean): Thread {
  const text = lineOf(written);
  const known = thread.steps.find((step) => isSameText(step.text, text));
  const fresh = { id: nextId(thread.steps), text, state: "open", verification: null } as const;
  const step: ThreadStep = { ...(known ?? fresh), origin: "user", required };
  if (step.state === "superseded") step.state = "open";
  const steps = known ? thread.steps.map((each) => (each === known ? step : each)) : [...thread.steps, step];
  return { ...thread, steps: withinLimit(steps), verification: null };
}

/**
 * Marks steps as verified; the caller vouches that the user asked for it. With "all", a thread with no required step
 * is verified whole.
 */
export function verify(thread: Thread, which: number[] | "all", tree: string | null, now: number): Thread {
  const ids = which === "all" ? openSteps(thread).map(({ id }) => id) : which;
  requireSteps(thread, ids);
  const verification = { at: now, ...proofOf(thread, tree) };
  const steps = thread.steps.map(
    (step): ThreadStep => (ids.includes(step.id) ? { ...step, state: "verified", verification } : step),
  );
  return { ...thread, steps: withinLimit(steps), ...(which === "all" && { verification }) };
}

export function requireSteps({ id: threadId, steps }: Thread, ids: number[], name = shortId(threadId)): void {
  const unknown = ids.find((id) => !steps.some((step) => step.id === id && step.state !== "superseded"));
  if (unknown === undefined) return;
  const show = `tether thread show ${shellWord(name)}`;
  throw new TetherError(`the thread has no step ${unknown}, or a later plan dropped it. Run \`${show}\`.`);
}

export function openSteps({ steps }: Thread): ThreadStep[] {
  return steps.filter(({ state }) => state === "open");
}

/** What stands between a thread and its completion, a line each. */
export function unverifiedWork(thread: Thread): string[] {
  const required = thread.steps.filter((step) => step.required && step.state !== "superseded");
  if (required.length === 0) return thread.verification ? [] : [`the objective: ${thread.objective}`];
  return required.filter(({ state }) => state === "open").map(({ id, text }) => `step ${id}: ${text}`);
}

function proofOf(thread: Thread, tree: string | null): { tree: string; commands: string[] } {
  if (tree === null) {
    throw new TetherError(
      "the state of the files cannot be read, so no evidence can be tied to it. Try `git status`.",
    );
  }
  const results = thread.evidence.filter((result) => result.tree === tree);
  const commandsThat = (outcome: ThreadEvidence["outcome"]): string[] =>
    results.filter((result) => result.outcome === outcome).map(({ command }) => command);
  const [failing] = commandsThat("failed");
  if (failing !== undefined) {
    throw new TetherError(
      `\`${failing}\` failed on the files as they are now, so nothing was verified. Fix the cause, and check again with --run.`,
    );
  }
  const commands = commandsThat("passed");
  if (commands.length > 0) return { tree, commands };
  throw new TetherError(
    'no check has passed on the files as they are now, so nothing was verified. Add one, such as --run "npm test".',
  );
}

function isLasting({ origin, state }: ThreadStep): boolean {
  return origin === "user" || state === "verified";
}

function withinLimit(steps: ThreadStep[]): ThreadStep[] {
  if (steps.filter(isLasting).length <= MOST_LASTING) return steps;
  throw new TetherError(
    `a thread holds at most ${MOST_LASTING} steps that are verified or your own. Start another with \`tether thread create\`.`,
  );
}

function nextId(steps: ThreadStep[]): number {
  return Math.max(0, ...steps.map(({ id }) => id)) + 1;
}
