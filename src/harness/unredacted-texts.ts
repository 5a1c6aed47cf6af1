import { mapStrings } from "../core/json.ts";
import { redact } from "../core/redaction.ts";

/**
 * A session runs from its stored record, which has no secrets. The process that was given a goal, a message
 * or a gate with one in it keeps the text here, to use as it was written.
 */
export class UnredactedTexts {
  private readonly byStoredForm = new Map<string, string>();

  constructor(...values: unknown[]) {
    this.remember(values);
  }

  get texts(): string[] {
    return [...this.byStoredForm.values()];
  }

  remember(value: unknown): void {
    mapStrings(value, (text) => {
      const stored = redact(text);
      if (stored !== text) this.byStoredForm.set(stored, text);
      return text;
    });
  }

  restore<T>(value: T): T {
    return mapStrings(value, (text) => this.byStoredForm.get(text) ?? text);
  }
}
