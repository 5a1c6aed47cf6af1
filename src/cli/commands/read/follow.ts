// `read --follow`: prints a session's record as it grows, until the session ends or asks.
import { setTimeout as sleep } from "node:timers/promises";
import type { Records } from "../../../harness/records.ts";
import { nameForSession } from "../../../harness/session-names.ts";
import { summaryOf } from "../../../harness/summary.ts";
import { isUnderWay, type SessionRecord } from "../../../store/record.ts";
import { dataVersionOf } from "../../../store/sqlite.ts";
import { writeFully } from "../../../system/stdio.ts";
import { jsonText, render } from "../../views/output.ts";
import { describeSession } from "../../views/session-view.ts";
import { type ReadEvent, SessionEvents } from "./events.ts";
import * as show from "./steps.ts";

const POLL_MS = 100;

/** One event, as a program gets it and as a person does. */
type Shown = [json: object, lines: string[]];

export async function follow(records: Records, id: string, options: show.ReadOptions): Promise<void> {
  for await (const [json, lines] of eventsOf(records, id, options)) {
    const text = (options.json ? [jsonText(json)] : lines.map((line) => render(line))).map(
      (line) => `${line}\n`,
    );
    const isRead = writeFully(1, text.join(""));
    if (!isRead) return;
  }
}

async function* eventsOf(records: Records, id: string, options: show.ReadOptions): AsyncGenerator<Shown> {
  const { database, sessions } = records;
  const followed = new Map<string, SessionEvents>();
  let open: string | undefined;
  for (let seen: unknown; ; await sleep(POLL_MS)) {
    // The state is read before the steps, so that a session which is seen to have ended has all of them.
    const [version, root] = [dataVersionOf(database), sessions.get(id)];
    if (version === seen && isUnderWay(root)) continue;
    seen = version;
    for (const session of [root, ...sessions.stagesOf(id)]) {
      if (!followed.has(session.id))
        yield [{ type: "session", ...summaryOf(sessions, session) }, show.headingOf(session)];
      const events = followed.get(session.id) ?? new SessionEvents();
      followed.set(session.id, events);
      for (const event of events.take(show.stepsOf(sessions, session, events.settled))) {
        const [json, lines] = shownAs(event, session, options);
        // Calls may end in another order than they began in, and a result is shown under its own.
        const step = "turn" in event ? `${session.id} ${event.turn.step}` : undefined;
        const isAdrift = "turn" in event && event.type !== "action" && step !== open;
        yield [
          { type: event.type, ...json },
          isAdrift
            ? [...show.openingLines({ ...event.turn, text: "", thinking: "" }, options), ...lines]
            : lines,
        ];
        open = step;
      }
    }
    if (isUnderWay(root)) continue;
    const summary = summaryOf(sessions, root);
    return yield [
      { type: "end", ...summary },
      ["", ...describeSession(summary, nameForSession(records, root))],
    ];
  }
}

function shownAs(event: ReadEvent, session: SessionRecord, options: show.ReadOptions): Shown {
  switch (event.type) {
    case "message":
      return [show.messageJson(session, event.message), show.messageLines(event.message, options)];
    case "action":
      return [show.actionJson(session, event.turn, options), show.openingLines(event.turn, options)];
    case "gate":
      return [show.gateJson(session, event.gate), show.gateLines(event.gate, event.turn, options)];
    case "step":
      return [show.turnJson(session, event.turn, options), show.closingLines(event.turn, options)];
  }
}
