// Numbers as people read them, in the terminal and on the dashboard alike.

export function formatDuration(milliseconds: number): string {
  const seconds = Math.max(0, Math.round(milliseconds / 1000));
  if (seconds < 120) return `${seconds} s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min`;
  const hours = Math.round(seconds / 3600);
  return hours < 72 ? `${hours} h` : countOf(Math.round(hours / 24), "day");
}

/** A share as a percentage. Rounding never makes it 0% or 100%. */
export function formatRate(rate: number | null): string {
  if (rate === null) return "-";
  return `${Number.isInteger(rate) ? rate * 100 : Math.min(99, Math.max(1, Math.round(rate * 100)))}%`;
}

export function countOf(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** A count with commas. `toLocaleString` would first load the locale data, which takes as long as a query. */
export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(?:\d{3})+$)/g, ",");
}
