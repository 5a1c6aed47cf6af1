/** Reads "change a.js#f", with "whole" or "shared" after it where they apply. */
export function claim(text) {
  const [action, target, ...flags] = text.split(" ");
  const [path, symbol] = target.split("#");
  return {
    action,
    ...(path && { path }),
    ...(symbol && { symbol }),
    ...Object.fromEntries(flags.map((flag) => [flag, true])),
  };
}
