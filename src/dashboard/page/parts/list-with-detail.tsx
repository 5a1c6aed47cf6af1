import type { ComponentChildren, JSX } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { linkTo } from "../address.ts";

interface Props {
  view: string;
  rows: { id: string; title: string; meta: ComponentChildren }[];
  choice: string;
  filter?: string;
  footer: ComponentChildren;
  /** The detail of the chosen row. */
  children: ComponentChildren;
}

/** A list beside a detail. The list is one stop for Tab, and the arrows move within it. */
export function ListWithDetail({ view, rows, choice, filter, footer, children }: Props): JSX.Element {
  const newest = rows[0]?.id;
  const stop = rows.some(({ id }) => id === choice) ? choice : newest;
  // The first choice is put in the address, so that a newer row does not replace the one being read.
  useEffect(() => {
    if (!choice && newest && location.hash === linkTo(view, "", filter))
      location.replace(linkTo(view, newest, filter));
  }, [view, choice, filter, newest]);
  const list = useRef<HTMLElement>(null);
  useLayoutEffect(() => reveal(list.current), [choice]);

  return (
    <div class="browser">
      <nav ref={list} class="panel" aria-label={`All ${view}`}>
        {rows.map(({ id, title, meta }) => (
          <a
            key={id}
            href={linkTo(view, id, filter)}
            aria-current={id === choice ? "true" : undefined}
            tabIndex={id === stop ? 0 : -1}
            data-row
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

/** Scrolls the list to its chosen row. `scrollIntoView` would move the page as well. */
function reveal(list: HTMLElement | null): void {
  const row = list?.querySelector("[aria-current]")?.getBoundingClientRect();
  if (!list || !row) return;
  const { top, bottom } = list.getBoundingClientRect();
  list.scrollTop += Math.min(row.top - top, Math.max(0, row.bottom - bottom));
}
