/** A JSON value as the value of a `-c`. TOML has no null, so such keys are left out. */
export function inlineToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inlineToml).join(",")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value).replaceAll("\x7f", "\\u007f");
  const pairs = Object.entries(value)
    .filter(([, each]) => each !== undefined && each !== null)
    .map(([key, each]) => `${/^\w+$/.test(key) ? key : inlineToml(key)}=${inlineToml(each)}`);
  return `{${pairs.join(",")}}`;
}
