import { useEffect, useState } from "preact/hooks";

const readers = new Set<(now: number) => void>();
/** One for the page, so that hundreds of ages change in one paint. */
let timer: ReturnType<typeof setInterval> | undefined;

/** Renders its component again every second. */
export function useNow(): number {
  const [, tell] = useState(0);
  useEffect(() => {
    if (readers.size === 0) timer = setInterval(tick, 1000);
    readers.add(tell);
    return () => {
      readers.delete(tell);
      if (readers.size === 0) clearInterval(timer);
    };
  }, []);
  return Date.now();
}

function tick(): void {
  if (!document.hidden) for (const tell of readers) tell(Date.now());
}
