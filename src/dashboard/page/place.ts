// The reader's place at each address: how far it is scrolled, and what is unfolded.
import { useLayoutEffect } from "preact/hooks";

interface Place {
  top: number;
  /** The `data-fold` of each open fold. */
  open: string[];
}

const FOLDS = "details[data-fold]";

/** Brings the place back after a reload, or Back. The browser cannot, as a view arrives after it has given up. */
export function useLastingPlace(address: string): void {
  useLayoutEffect(() => {
    history.scrollRestoration = "manual";
    const key = `place ${address}`;
    const stored = sessionStorage.getItem(key);
    const { top, open }: Place = stored ? JSON.parse(stored) : { top: 0, open: [] };
    const toOpen = new Set(open);
    let isRestoring = true;

    const restore = (): void => {
      if (!isRestoring) return;
      for (const fold of document.querySelectorAll<HTMLDetailsElement>(FOLDS))
        if (toOpen.delete(fold.dataset.fold ?? "")) fold.open = true;
      scrollTo(0, top);
      isRestoring = toOpen.size > 0 || Math.abs(scrollY - top) > 1;
    };
    const save = (): void => {
      if (isRestoring) return;
      const folds = [...document.querySelectorAll<HTMLElement>(`${FOLDS}[open]`)];
      const place: Place = { top: scrollY, open: folds.map(({ dataset }) => dataset.fold ?? "") };
      sessionStorage.setItem(key, JSON.stringify(place));
    };
    const giveWay = (): void => {
      isRestoring = false;
    };

    const stop = new AbortController();
    const options = { capture: true, passive: true, signal: stop.signal };
    for (const event of ["wheel", "pointerdown", "keydown"]) addEventListener(event, giveWay, options);
    for (const event of ["scroll", "toggle"]) addEventListener(event, save, options);
    const arrivals = new MutationObserver(restore);
    arrivals.observe(document.body, { subtree: true, childList: true });
    restore();
    return () => {
      stop.abort();
      arrivals.disconnect();
    };
  }, [address]);
}
