import { createHash } from "node:crypto";

export function checksum(parts: readonly string[]): string {
  return createHash("sha1").update(parts.join("\n")).digest("hex").slice(0, 12);
}
