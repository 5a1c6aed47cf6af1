import type { EffectCount } from "../sqlite/recall-store.ts";

/** In halvings of a note's score. All that is inferred, together, weighs less than one word from the user. */
const USER_VERDICT = 2;
const INFERRED_VERDICT = 0.25;
const MOST_INFERRED = 1;

/** What is left of a note's score after the times that it hurt: 1 at most, so that being shown earns nothing. */
export function standingOf(effects: readonly EffectCount[]): number {
  const balance = (byUser: number): number =>
    effects
      .filter((each) => each.byUser === byUser)
      .reduce((sum, { effect, times }) => sum + (effect === "hurt" ? -times : times), 0);
  const inferred = Math.max(-MOST_INFERRED, Math.min(MOST_INFERRED, INFERRED_VERDICT * balance(0)));
  return 2 ** Math.min(0, USER_VERDICT * balance(1) + inferred);
}
