// The search for the step that turns a batch red. Each trial is of the base with the batch's first steps on top, so
// whatever passes can land as it is.

/** One failure may be a flaky test's, so a step is suspected only once the same tree has failed this often. */
const FAILURES_TO_SUSPECT = 2;

export interface Trial {
  /** How many of the batch's steps were in the tree. */
  steps: number;
  passed: boolean;
}

export type Search =
  | { next: "try"; steps: number }
  /** All steps before this one have passed, and it fails on top of them. */
  | { next: "suspect"; step: number }
  | { next: "done" };

/** What to do about a batch of `count` steps, after these trials. */
export function search(count: number, trials: Trial[]): Search {
  const green = Math.max(0, ...trials.flatMap(({ steps, passed }) => (passed ? steps : [])));
  if (green === count) return { next: "done" };
  const failures = trials.flatMap(({ steps, passed }) => (!passed && steps > green ? steps : []));
  if (failures.length === 0) return { next: "try", steps: count };

  const red = Math.min(...failures);
  if (red > green + 1) return { next: "try", steps: Math.floor((green + red) / 2) };
  const isSure = failures.filter((steps) => steps === red).length >= FAILURES_TO_SUSPECT;
  return isSure ? { next: "suspect", step: green } : { next: "try", steps: red };
}
