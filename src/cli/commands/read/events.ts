// Turns readings of one session's record into events, each of which comes once. It has no I/O.
import { RUNNING } from "../../../session/journal/steps.ts";
import { type Evidence, isUnderWay, type RecordedStep, type SessionMessage } from "../../../store/record.ts";
import type { SessionSteps } from "./steps.ts";

/** A step is an `action` as it begins, and a `step` once it has its result. Its gates come between. */
export type ReadEvent =
  | { type: "message"; message: SessionMessage }
  | { type: "action" | "step"; turn: RecordedStep }
  | { type: "gate"; turn: RecordedStep; gate: Evidence };

export class SessionEvents {
  /** Every step up to this one has been given whole, and need not be read again. */
  settled = 0;
  private readonly given = new Set<string>();

  /** What a reading has that no earlier one had. */
  take({ session, turns, messages, evidence }: SessionSteps): ReadEvent[] {
    const { doing } = session;
    const isOver = !isUnderWay(session);
    const events: [step: number, event: ReadEvent][] = [];
    const isNew = (...key: unknown[]): boolean => this.given.size < this.given.add(JSON.stringify(key)).size;
    for (const turn of turns) {
      const { step, toolCmd, output } = turn;
      // A wrapped agent's step is stored before its result, and its latest words may yet be followed by a call.
      const mayChange = session.kind === "wrap" && !isOver;
      if (mayChange && toolCmd === null && turn === turns.at(-1)) continue;
      if (isNew("action", step)) events.push([step, { type: "action", turn }]);
      if ((mayChange && output === RUNNING) || !isNew("step", step)) continue;
      for (const gate of evidence.filter((each) => each.step === step))
        events.push([step, { type: "gate", turn, gate }]);
      events.push([step, { type: "step", turn }]);
    }
    while (this.given.has(JSON.stringify(["step", this.settled + 1]))) this.settled++;
    if (doing && isNew("action", doing.step)) events.push([doing.step, { type: "action", turn: doing }]);
    for (const message of messages) {
      const { afterStep, at, kind, text } = message;
      // One that waits may yet be handed to a stage.
      if ((afterStep !== null || isOver) && isNew(kind, at, text))
        events.push([afterStep ?? Number.MAX_SAFE_INTEGER, { type: "message", message }]);
    }
    return events.sort(([one], [other]) => one - other).map(([, event]) => event);
  }
}
