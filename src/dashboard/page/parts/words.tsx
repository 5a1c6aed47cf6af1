// The inline elements that views are built of: states, ages, ids and names.
import type { ComponentChildren, JSX } from "preact";
import { formatDuration } from "../../../core/quantities.ts";
import { nameSet, shortId } from "../../../core/text.ts";
import { linkTo } from "../address.ts";
import { useNow } from "../clock.ts";

const WEEK_MS = 7 * 86_400_000;
const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const TONES = Object.entries({
  good: nameSet("active running passed verified helped continue resume testing"),
  warn: nameSet("held hold paused waiting_input queued nudge loop_stall broken interrupted red_base blocked"),
  bad: nameSet("failed hurt refuse collide lapse syntax_error tool_error gate_fail conflict fail"),
  done: nameSet("unmerged merged merge completed land landed"),
  user: nameSet("allow replan release stop undo undone"),
});

export function toneOf(state: string): string {
  return TONES.find(([, states]) => states.has(state.toLowerCase()))?.[0] ?? "plain";
}

/** A state in its colour, and always with its word. */
export function State({ is }: { is: string }): JSX.Element {
  return <span class={`state ${toneOf(is)}`}>{is.toLowerCase().replace("_", " ")}</span>;
}

/** When something happened: how long ago, or after a week, the date. */
export function Age({ of }: { of: number | string }): JSX.Element {
  const then = new Date(of);
  const age = useNow() - then.getTime();
  return <Time at={then}>{age < WEEK_MS ? `${formatDuration(age)} ago` : DATE.format(then)}</Time>;
}

/** How long something has lasted. */
export function Elapsed({ since }: { since: string }): JSX.Element {
  return <Time at={new Date(since)}>{formatDuration(useNow() - Date.parse(since))}</Time>;
}

function Time({ at, children }: { at: Date; children: string }): JSX.Element {
  return (
    <time dateTime={at.toISOString()} title={at.toString()}>
      {children}
    </time>
  );
}

/** Short facts on one line. Those that are missing leave no gap. */
export function Meta({ of }: { of: ComponentChildren[] }): JSX.Element {
  return (
    <span class="meta">{of.map((fact, index) => (fact ? <span key={index}>{fact} </span> : null))}</span>
  );
}

export function Id({ of }: { of: string }): JSX.Element {
  return <code key="id">{shortId(of)}</code>;
}

export function Reference({ to, id }: { to: "session" | "thread"; id: string }): JSX.Element {
  return (
    <a href={linkTo(`${to}s`, id)}>
      {to} <Id of={id} />
    </a>
  );
}

export function Names({ of }: { of: string[] }): JSX.Element {
  return (
    <ul class="names">
      {of.map((name) => (
        <li key={name}>
          <code>{name}</code>
        </li>
      ))}
    </ul>
  );
}
