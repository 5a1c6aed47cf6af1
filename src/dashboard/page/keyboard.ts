import { useLayoutEffect } from "preact/hooks";

/** Gives the focus back to its element, or to what was around it. A browser drops it when the element moves or goes. */
export function useLastingFocus(): void {
  const focused = document.activeElement;
  const candidates = [focused, focused?.parentElement?.closest("[tabindex]"), document.querySelector("main")];
  useLayoutEffect(() => {
    if (focused === document.body || document.activeElement !== document.body) return;
    const target = candidates.find((element) => element?.isConnected);
    if (target instanceof HTMLElement) target.focus({ preventScroll: true });
  });
}

/** Makes a key click the element that declares it in `aria-keyshortcuts`. */
export function useShortcuts(): void {
  useLayoutEffect(() => {
    const press = (event: KeyboardEvent): void => {
      const isTaken = event.target instanceof Element && event.target.closest("input, select, dialog");
      if (isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
      const target = document.querySelector<HTMLElement>(`[aria-keyshortcuts="${CSS.escape(event.key)}"]`);
      if (!target) return;
      event.preventDefault();
      target.focus();
      target.click();
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, []);
}

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, j: 1, k: -1 };

/** Makes the arrows, and `j` and `k`, move through the view's `data-row` elements, wherever the focus is. */
export function useRowKeys(): void {
  useLayoutEffect(() => {
    const press = (event: KeyboardEvent): void => {
      const { key, target, ctrlKey, metaKey, altKey, shiftKey } = event;
      const step = STEPS[key];
      if (!step || ctrlKey || metaKey || altKey || shiftKey || !(target instanceof Element)) return;
      // In a detail the arrows scroll, and in a field the letters are typed.
      if (target.closest(key.startsWith("Arrow") ? "dialog, article" : "dialog, input")) return;
      const rows = [...document.querySelectorAll<HTMLElement>("[data-row]")];
      const current = target.closest<HTMLElement>("[data-row]") ?? rows.find((row) => row.ariaCurrent);
      const next = current ? rows[rows.indexOf(current) + step] : rows[0];
      if (!next) return;
      event.preventDefault();
      next.focus();
      if (next instanceof HTMLAnchorElement) location.replace(next.href);
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, []);
}
