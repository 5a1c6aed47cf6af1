// The block elements that views are built of: sections, lists and tables.
import type { ComponentChildren, JSX } from "preact";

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

/** A titled list, or nothing if it is empty. */
export function Entries<T>({
  title,
  of,
  children,
}: {
  title: string;
  of: T[];
  children(item: T): ComponentChildren;
}): JSX.Element | null {
  if (of.length === 0) return null;
  return (
    <Section title={title}>
      <ul class="entries">
        {of.map((item, index) => (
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
    <div class="panel scrolls">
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
                <td key={heading} class={style}>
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

/** A line that opens to show its output, if it has any. */
export function Expandable({
  output,
  children,
}: {
  output: string;
  children: ComponentChildren;
}): JSX.Element {
  if (!output.trim()) return <div class="fold line">{children}</div>;
  return (
    <details class="fold">
      <summary class="line">{children}</summary>
      <pre>{output.trimEnd()}</pre>
    </details>
  );
}
