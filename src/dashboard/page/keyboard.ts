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
      const isTaken = event.target instanceof Element && event.target.closest("input, dialog");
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
