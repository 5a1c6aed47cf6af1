// The timeline's chart: a lane for each intent, a bar for each state, and a mark for each notable event.
import type { JSX } from "preact";
import { formatDuration } from "../../../core/quantities.ts";
import { nameSet, unique } from "../../../core/text.ts";
import type { Lane, LaneSpan, LogLine } from "../../views.ts";
import { linkTo } from "../address.ts";
import { useNow } from "../clock.ts";
import { Id, Meta, toneOf } from "../parts/words.tsx";
import { ticksBetween } from "./ticks.ts";

const MARKED = nameSet("allow replan release stop refuse collide lapse merge");
const BARS: LaneSpan["state"][] = ["active", "idle", "held", "unmerged"];
const MARKS = { user: "override", bad: "refusal, collision or lapse", done: "merge" };
/** The share of the width that has no ticks. A label nearer to an end would be cut off, or run into "now". */
const MARGIN = 0.06;

export function Lanes({
  lanes,
  log,
  range,
  choice,
  filter,
}: {
  lanes: Lane[];
  log: LogLine[];
  range: number;
  choice: string;
  filter: string;
}): JSX.Element {
  // A team master's clock may be ahead of this one.
  const now = Math.max(useNow(), log.at(-1)?.at ?? 0);
  const earliest = Math.min(log[0]?.at ?? now, ...lanes.map(({ spans }) => spans[0]?.from ?? now));
  const start = Math.min(Math.max(now - range, earliest), now - 1000);
  const share = (at: number): number => Math.max(0, (at - start) / (now - start));
  const percent = (at: number): string => `${share(at) * 100}%`;
  const ticks = ticksBetween(start, now).filter(({ at }) => share(at) > MARGIN / 2 && share(at) < 1 - MARGIN);
  const marks = log.filter(({ event, at }) => MARKED.has(event) && at >= start);
  const shown = lanes
    .map((lane) => ({
      ...lane,
      held: describeHolds(lane.spans, now),
      spans: lane.spans.filter(({ to }) => (to ?? now) > start),
      marks: marks.filter(({ intent }) => intent === lane.intent),
    }))
    .filter(({ spans, marks }) => spans.length + marks.length > 0);
  const isTeam = unique(lanes.flatMap(({ who }) => who ?? [])).length > 1;
  const describe = ({ state, from, to }: LaneSpan): string =>
    `${state} for ${formatDuration((to ?? now) - from)}`;

  return (
    <div class="panel chart">
      <div class="scrolls">
        <div class="lane axis" aria-hidden="true">
          <span />
          <span class="track">
            {ticks.map(({ at, label }) => (
              <span key={at} style={{ left: percent(at) }}>
                {label}
              </span>
            ))}
            <span style={{ left: "100%" }}>now</span>
          </span>
        </div>
        {shown.length === 0 && <p class="all-clear quiet">Nothing happened in this range.</p>}
        {shown.map(({ intent, summary, who, held, spans, marks }) => (
          <a
            key={intent}
            class="lane"
            href={linkTo("timeline", intent === choice ? "" : intent, filter)}
            aria-current={intent === choice ? "true" : undefined}
          >
            <span class="name">
              <span class="clip">{summary ?? "An earlier plan"}</span>
              <Meta of={[held, isTeam && who, <Id key="id" of={intent} />]} />
            </span>
            <span
              class="track"
              role="img"
              aria-label={[...spans.map(describe), ...marks.map(({ event }) => event)].join(", ")}
            >
              {ticks.map(({ at }) => (
                <i key={at} class="rule" style={{ left: percent(at) }} />
              ))}
              {spans.map((span, index) => (
                <i
                  key={`span ${index}`}
                  class={`bar ${span.state}`}
                  title={describe(span)}
                  style={{ left: percent(span.from), right: `${(1 - share(span.to ?? now)) * 100}%` }}
                />
              ))}
              {marks.map(({ seq, at, event, message }) => (
                <i
                  key={`mark ${seq}`}
                  class={`mark ${toneOf(event)}`}
                  title={`${event}: ${message}`}
                  style={{ left: percent(at) }}
                />
              ))}
            </span>
          </a>
        ))}
      </div>
      <Legend />
    </div>
  );
}

/** The whole time that a lane was held, however little of it is in the range. */
function describeHolds(spans: LaneSpan[], now: number): string | undefined {
  const holds = spans.filter(({ state }) => state === "held");
  if (holds.length === 0) return undefined;
  const length = formatDuration(holds.reduce((sum, { from, to }) => sum + (to ?? now) - from, 0));
  return holds.length === 1 ? `held ${length}` : `held ${length} in ${holds.length} holds`;
}

function Legend(): JSX.Element {
  const keys = [
    ...BARS.map((state) => [`bar ${state}`, state]),
    ...Object.entries(MARKS).map(([tone, meaning]) => [`mark ${tone}`, meaning]),
  ];
  return (
    <p class="legend quiet" aria-hidden="true">
      {keys.map(([style, meaning]) => (
        <span key={style}>
          <i class={style} /> {meaning}
        </span>
      ))}
    </p>
  );
}
