// The block elements that views are built of: sections, lists and tables.

import type { ComponentChildren, JSX } from "preact";
import type { PartialList } from "../../views.ts";
import { More } from "./states.tsx";

export function Section({
  title,
  aside,
  children,
}: {
  title: string;
  aside?: ComponentChildren;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <section aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

/** A titled list, or nothing if it is empty. Of one that was cut, it says so, and that the `rest` command has it all. */
export function Entries<T>({
  title,
  children,
  ...list
}: { title: string; children(item: T): ComponentChildren } & (
  | { of: T[] }
  | { of: PartialList<T>; rest: string }
)): JSX.Element | null {
  const items = "rest" in list ? list.of.items : list.of;
  if (items.length === 0) return null;
  return (
    <Section title={title}>
      {"rest" in list && (
        <More
          of={list.of}
          text={`These are the last ${items.length}. Earlier ones are in \`${list.rest}\`.`}
        />
      )}
      <ul class="entries">
        {items.map((item, index) => (
          <li key={index}>{children(item)}</li>
        ))}
      </ul>
    </Section>
  );
}

export type Column<Row> = [heading: string, cell: (row: Row) => ComponentChildren, style?: "number" | "wide"];

export function Table<Row>({
  label,
  rows,
  keyOf,
  columns,
}: {
  label: string;
  rows: Row[];
  keyOf(row: Row): string | number;
  columns: Column<Row>[];
}): JSX.Element {
  return (
    <div class="panel scrolls table">
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map(([heading, , style]) => (
              <th key={heading} scope="col" class={style}>
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)}>
              {columns.map(([heading, cell, style]) => (
                <td key={heading} class={style} data-heading={heading}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** A line that opens to show its output, if it has any. `name` tells it from the view's others, after a reload. */
export function Expandable({
  name,
  output,
  children,
}: {
  name: string;
  output: string;
  children: ComponentChildren;
}): JSX.Element {
  if (!output.trim()) return <div class="fold line">{children}</div>;
  return (
    <details class="fold" data-fold={name}>
      <summary class="line">{children}</summary>
      <pre>{output.trimEnd()}</pre>
    </details>
  );
}
