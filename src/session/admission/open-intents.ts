import { isDeepStrictEqual } from "node:util";
import type { Plan } from "../../intents/plan.ts";
import type { SessionEnding } from "../../intents/verdict.ts";
import type { TurnEnd } from "../checkpoints.ts";
import type { IntentClient } from "./intent-client.ts";
import type { AdmissionParts } from "./parts.ts";
import type { PlanList } from "./plans.ts";
import { VisitingIntent } from "./visits/visiting-intent.ts";

/** The intents that a session has not ended: the current one, and those that background tasks still need. */
export class OpenIntents {
  current: IntentClient | undefined;
  /** The agent's folder, which is where the next plan is taken to apply. */
  cwd: string = process.cwd();

  private readonly parts: AdmissionParts;
  private background: TurnEnd["background"] = "none";
  /** Intents whose plans are gone, kept while the background tasks that they allowed still run. */
  private readonly leftBehind: IntentClient[] = [];

  constructor(parts: AdmissionParts) {
    this.parts = parts;
  }

  get subagentsAreRunning(): boolean {
    return this.background === "subagents";
  }

  openForUser(plan: Plan, id: string | undefined): IntentClient {
    this.current = new VisitingIntent({ ...this.parts, startsOnPlan: true }, [plan], this.cwd, id);
    return this.current;
  }

  /** Gives the current intent these plans. One is opened if need be, and with no plans it is left behind. */
  follow(plans: PlanList | undefined): void {
    if (isDeepStrictEqual(plans, this.current?.plans)) return;
    if (plans) {
      this.current?.propose(plans, this.cwd);
      this.current ??= new VisitingIntent(this.parts, plans, this.cwd);
    } else {
      this.leaveCurrent();
      this.noteBackground(this.background);
    }
  }

  noteBackground(background: TurnEnd["background"]): void {
    this.background = background;
    if (background === "none") void this.endLeftBehind("finished");
  }

  async end(ending: SessionEnding): Promise<void> {
    this.leaveCurrent();
    await this.endLeftBehind(ending);
  }

  /** Lets go of the current intent without ending it, for a later process to take over. */
  async awaitInput(): Promise<void> {
    const { current } = this;
    this.current = undefined;
    await current?.awaitInput();
  }

  private leaveCurrent(): void {
    this.current?.cancel();
    if (this.current) this.leftBehind.push(this.current);
    this.current = undefined;
  }

  private endLeftBehind(ending: SessionEnding): Promise<unknown> {
    return Promise.all(this.leftBehind.splice(0).map((intent) => intent.end(ending)));
  }
}
