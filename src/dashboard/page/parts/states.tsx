// What stands in for a view, or beside it, when there is nothing to show or something is wrong.
import type { ComponentChildren, JSX } from "preact";
import type { TopicReading } from "../live.ts";

export function Loaded<View>({
  from: { view, error },
  children,
}: {
  from: TopicReading<View>;
  children(view: View): ComponentChildren;
}): JSX.Element {
  return (
    <>
      {error && <Problem lead={view ? "Out of date, and trying again:" : "Not available:"} text={error} />}
      {view ? children(view) : !error && <p class="loading quiet">Loading…</p>}
    </>
  );
}

export function Problem({ lead, text }: { lead: string; text: string }): JSX.Element {
  return (
    <p class="problem" role="alert">
      <strong>{lead}</strong> <TextWithCommands text={text} />
    </p>
  );
}

export function Empty({
  title,
  command,
  children,
}: {
  title: string;
  command: string;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <div class="empty">
      <h2>{title}</h2>
      <p class="quiet">{children}</p>
      <code>{command}</code>
    </div>
  );
}

export function More({ of, text }: { of: { hasMore: boolean }; text: string }): JSX.Element | null {
  return of.hasMore ? <Hint text={text} /> : null;
}

export function Hint({ text }: { text: string }): JSX.Element {
  return (
    <p class="hint quiet">
      <TextWithCommands text={text} />
    </p>
  );
}

/** A message of tether's, with the commands between its backticks shown as code. */
export function TextWithCommands({ text }: { text: string }): JSX.Element {
  return (
    <>{text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>
  );
}
