import { useEffect, useState } from "preact/hooks";

const readers = new Set<(now: number) => void>();
/** One timer for the page, so that hundreds of ages change in one paint. */
let timer: ReturnType<typeof setInterval> | undefined;

/** The present time. Its component is rendered again every second. */
export function useNow(): number {
  const [, rerender] = useState(0);
  useEffect(() => {
    if (readers.size === 0) timer = setInterval(tick, 1000);
    readers.add(rerender);
    return () => {
      readers.delete(rerender);
      if (readers.size === 0) clearInterval(timer);
    };
  }, []);
  return Date.now();
}

function tick(): void {
  if (!document.hidden) for (const rerender of readers) rerender(Date.now());
}
