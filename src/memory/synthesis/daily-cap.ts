import type { SynthesisStore } from "../sqlite/synthesis-store.ts";
import { Postponed } from "./errors.ts";
import type { Provider } from "./provider.ts";
import type { CommitWrites } from "./synthesis.ts";

interface Meter {
  store: SynthesisStore;
  commit: CommitWrites;
  dailyCalls: number;
}

/**
 * The provider under the daily cap. A call is counted before it is made, so one that fails, or whose worker is
 * killed, counts too.
 */
export function metered(provider: Provider, { store, commit, dailyCalls }: Meter): Provider {
  return {
    ...provider,
    async ask(system, prompt) {
      const at = Date.now();
      const call: { id?: number } = {};
      commit(() => {
        call.id = store.countCall({ provider: provider.name, at, since: startOfDay(at), most: dailyCalls });
      });
      const { id } = call;
      if (id === undefined)
        throw new Postponed(
          startOfDay(at, 1),
          `today's ${dailyCalls} calls (synthesis_daily_calls) are spent`,
        );
      const answer = await provider.ask(system, prompt);
      commit(() => store.recordTokens(id, answer));
      return answer;
    },
  };
}

/** The start of a day, in the user's time zone. */
export function startOfDay(now: number, daysLater = 0): number {
  const date = new Date(now);
  return new Date(date.getFullYear(), date.getMonth(), date.getDate() + daysLater).getTime();
}
