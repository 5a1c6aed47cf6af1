// Keeps plans that list the same file in the order in which they arrived. A plan joins the queue only once it has been
// read, and readings end in any order, above all while the repository is being indexed.
import { containsPath } from "../../core/paths.ts";
import type { Plan } from "../../intents/plan.ts";

/** How long a plan that has been read keeps its place. Its session asks again at once, unless it has gone. */
const KEEP_MS = 3000;

interface Arrival {
  paths: string[];
  left: Promise<void>;
  leave(): void;
}

export class ArrivalOrder {
  private readonly arrivals = new Map<string, Arrival>();

  /** Resolves as `reading` does, but not before each earlier plan that lists one of the same files has left. */
  async inTurn<T>(key: string, plans: Plan[], reading: Promise<T>): Promise<T> {
    const paths = plans.flatMap(listedPaths);
    const ahead = [...this.arrivals.values()].filter((earlier) => sharePath(earlier.paths, paths));
    const { leave } = this.arrive(key, paths);
    try {
      const [read] = await Promise.all([reading, ...ahead.map(({ left }) => left)]);
      setTimeout(leave, KEEP_MS).unref();
      return read;
    } catch (error) {
      leave();
      throw error;
    }
  }

  /** This plan has joined the queue. */
  leave(key: string): void {
    this.arrivals.get(key)?.leave();
  }

  private arrive(key: string, paths: string[]): Arrival {
    let hasLeft = (): void => {};
    const arrival: Arrival = {
      paths,
      left: new Promise((resolve) => {
        hasLeft = resolve;
      }),
      leave: () => {
        if (this.arrivals.get(key) === arrival) this.arrivals.delete(key);
        hasLeft();
      },
    };
    this.arrivals.set(key, arrival);
    return arrival;
  }
}

function listedPaths({ changes = [], removes = [] }: Plan): string[] {
  return [...changes, ...removes].map((target) => target.replace(/^\.\/|\/$|#.*/g, ""));
}

function sharePath(these: string[], those: string[]): boolean {
  return these.some((a) => those.some((b) => containsPath(a, b) || containsPath(b, a)));
}
