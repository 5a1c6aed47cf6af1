import type { ComponentChildren, JSX } from "preact";
import { useEffect } from "preact/hooks";
import { linkTo } from "../address.ts";

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, j: 1, k: -1 };

interface Props {
  view: string;
  rows: { id: string; title: string; meta: ComponentChildren }[];
  choice: string;
  footer: ComponentChildren;
  /** The detail of the chosen row. */
  children: ComponentChildren;
}

/** A list beside a detail. The list is one stop for Tab, and the arrows move within it. */
export function ListWithDetail({ view, rows, choice, footer, children }: Props): JSX.Element {
  const newest = rows[0]?.id;
  const stop = rows.some(({ id }) => id === choice) ? choice : newest;
  // The first choice is put in the address, so that a newer row does not replace the one being read.
  useEffect(() => {
    if (!choice && newest && location.hash === linkTo(view)) location.replace(linkTo(view, newest));
  }, [view, choice, newest]);

  return (
    <div class="browser">
      <nav class="panel" aria-label={`All ${view}`}>
        {rows.map(({ id, title, meta }) => (
          <a
            key={id}
            href={linkTo(view, id)}
            aria-current={id === choice ? "true" : undefined}
            tabIndex={id === stop ? 0 : -1}
            onKeyDown={moveOn}
          >
            <span class="title clamp">{title}</span>
            {meta}
          </a>
        ))}
        {footer}
      </nav>
      <article key={choice} class="panel" tabIndex={-1}>
        {children}
      </article>
    </div>
  );
}

function moveOn(event: KeyboardEvent): void {
  const step = STEPS[event.key];
  if (!step || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  const row = event.target as HTMLElement;
  const next = step > 0 ? row.nextElementSibling : row.previousElementSibling;
  if (!(next instanceof HTMLAnchorElement)) return;
  next.focus();
  location.replace(next.href);
}
