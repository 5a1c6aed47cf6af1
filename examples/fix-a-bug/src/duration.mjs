const SECONDS = { h: 3600, m: 60, s: 1 };

/** The seconds in a duration such as "45s" or "1h30m". */
export function parseDuration(text) {
  const match = /(\d+)([hms])/.exec(text);
  if (!match) throw new Error(`not a duration: ${text}`);
  return Number(match[1]) * SECONDS[match[2]];
}
