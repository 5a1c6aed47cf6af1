// The keys under which retro pins its rules, by which recall knows to send them with every prompt.
import { createHash } from "node:crypto";

export function ruleKey(essence: string): string {
  return `rule-${createHash("sha256").update(essence).digest("hex").slice(0, 8)}`;
}

export function isRuleKey(key: string): boolean {
  return /^rule-[0-9a-f]{8}$/.test(key);
}
