// Removes secrets from text before it is stored.

/** Every placeholder begins so. */
export const REDACTED = "[REDACTED";

const VENDOR_KEY = /\b(?:sk-[\w-]{20,}|gh[pousr]_\w{36,}|AKIA[0-9A-Z]{16})/g;

export function redact(text: string): string {
  return text.replace(VENDOR_KEY, `${REDACTED}]`);
}

/** The same value, with every string in it redacted. */
export function redactJson<T>(value: T): T {
  if (typeof value === "string") return redact(value) as T;
  if (Array.isArray(value)) return value.map(redactJson) as T;
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, redactJson(each)])) as T;
}
