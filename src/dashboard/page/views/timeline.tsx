import type { JSX } from "preact";
import { shortId } from "../../../core/text.ts";
import type { LogLine, Views } from "../../views.ts";
import { linkTo } from "../address.ts";
import type { PageProps } from "../pages.ts";
import { Section, Table } from "../parts/blocks.tsx";
import { Empty, Loaded, More } from "../parts/states.tsx";
import { Id, State } from "../parts/words.tsx";
import { Lanes } from "./lanes.tsx";

const HOUR = 3_600_000;
const RANGES = { "10 min": HOUR / 6, "1 h": HOUR, "24 h": 24 * HOUR, All: Number.POSITIVE_INFINITY };
const TIME = {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  hourCycle: "h23",
} as const;
const CLOCK = new Intl.DateTimeFormat(undefined, TIME);
const CLOCK_WITH_YEAR = new Intl.DateTimeFormat(undefined, { ...TIME, year: "numeric" });

export function TimelinePage({ live, choice, filter }: PageProps): JSX.Element {
  return (
    <Loaded from={live.read("timeline")}>
      {(timeline) =>
        timeline.log.items.length === 0 ? (
          <Empty title="Nothing has been submitted yet" command="tether wrap claude">
            Every plan, verdict and override is logged, and drawn here against time.
          </Empty>
        ) : (
          <>
            <Chart timeline={timeline} choice={choice} filter={filter} />
            <Log timeline={timeline} choice={choice} filter={filter} />
          </>
        )
      }
    </Loaded>
  );
}

interface Props {
  timeline: Views["timeline"];
  choice: string;
  /** The name of the time range, if the user has chosen one. */
  filter: string;
}

function Chart({ timeline: { lanes, log, earlier }, choice, filter }: Props): JSX.Element {
  // The first range is an hour, or as much more as it takes to see something.
  const quietFor = Date.now() - (log.items.at(-1)?.at ?? 0);
  const range =
    Object.entries(RANGES).find(([label]) => label === filter)?.[1] ??
    Object.values(RANGES).find((each) => each >= HOUR && each > quietFor) ??
    HOUR;
  const ranges = (
    <fieldset class="segments" aria-label="Time range">
      {Object.entries(RANGES).map(([label, length]) => (
        <button
          key={label}
          type="button"
          aria-pressed={length === range}
          onClick={() => location.replace(linkTo("timeline", choice, label))}
        >
          {label}
        </button>
      ))}
    </fieldset>
  );
  return (
    <Section title="Work and holds" aside={ranges}>
      <Lanes
        lanes={lanes.items}
        log={[...earlier, ...log.items]}
        range={range}
        choice={choice}
        filter={filter}
      />
      <More of={lanes} text="These are all the live intents, and the latest of those that have ended." />
    </Section>
  );
}

function Log({ timeline: { lanes, log, earlier }, choice, filter }: Props): JSX.Element {
  const summaries = new Map(lanes.items.map(({ intent, summary }) => [intent, summary]));
  const lines = (
    choice ? [...earlier, ...log.items].filter(({ intent }) => intent === choice) : log.items
  ).toReversed();
  return (
    <Section
      title={choice ? `Log of ${shortId(choice)}` : "Log"}
      aside={choice && <a href={linkTo("timeline", "", filter)}>Show every intent</a>}
    >
      <Table<LogLine>
        label="Log"
        rows={lines}
        keyOf={({ seq }) => seq}
        columns={[
          ["Time", ({ at }) => <span class="quiet">{timeOf(at)}</span>],
          [
            "Intent",
            ({ intent }) => (
              <>
                <Id of={intent} />
                <span class="logged clip quiet">{summaries.get(intent)}</span>
              </>
            ),
          ],
          ["Event", ({ event }) => <State is={event} />],
          ["By", ({ who, actor }) => (who ? `${who}${actor === "agent" ? "’s agent" : ""}` : actor)],
          ["What", ({ message }) => message, "wide"],
        ]}
      />
      <More of={log} text="Older entries are in `tether log --json`." />
    </Section>
  );
}

function timeOf(at: number): string {
  const isThisYear = new Date(at).getFullYear() === new Date().getFullYear();
  return (isThisYear ? CLOCK : CLOCK_WITH_YEAR).format(at);
}
