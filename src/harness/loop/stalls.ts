import { digestOf } from "../../core/digest.ts";
import type { RecordedStep } from "../../store/record.ts";

const LONGEST_CYCLE = 4;

/** Notices a model going round in circles: the same actions again, with the same results. */
export class Stalls {
  private recent: string[] = [];

  /** Returns whether this step completes a repeat of the last one, or of the last few. */
  isRepeat({ toolCmd, toolStdin, output }: Pick<RecordedStep, "toolCmd" | "toolStdin" | "output">): boolean {
    const signature = digestOf([toolCmd, toolStdin, output]);
    const recent = [signature, ...this.recent].slice(0, 2 * LONGEST_CYCLE);
    this.recent = recent;
    for (let period = 1; 2 * period <= recent.length; period++) {
      if (recent.slice(0, period).every((each, index) => each === recent[index + period])) return true;
    }
    return false;
  }

  forget(): void {
    this.recent = [];
  }
}
