import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { linkTo } from "../address.ts";

const TYPING_MS = 200;

/** A field that keeps its text in the address, as the view's filter. */
export function Search({ view, text, hint }: { view: string; text: string; hint: string }): JSX.Element {
  const timer = useRef<number | undefined>(undefined);
  const field = useRef<HTMLInputElement>(null);
  const sent = useRef("");
  useEffect(() => () => clearTimeout(timer.current), []);
  useLayoutEffect(() => {
    // The user may have typed on since the text was sent.
    if (field.current && text !== sent.current) field.current.value = text;
    sent.current = text;
  }, [text]);
  const search = (): void => {
    const typed = field.current?.value.trim() ?? "";
    if (typed === sent.current) return;
    sent.current = typed;
    location.replace(linkTo(view, "", typed));
  };
  const searchSoon = (): void => {
    clearTimeout(timer.current);
    timer.current = window.setTimeout(search, TYPING_MS);
  };
  return (
    <input
      ref={field}
      type="search"
      maxLength={200}
      aria-label={`Search ${view}`}
      aria-keyshortcuts="/"
      placeholder={`${hint}  ( / )`}
      onInput={searchSoon}
    />
  );
}
