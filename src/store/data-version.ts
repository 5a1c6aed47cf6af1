import type { Database } from "./sqlite.ts";

/** A number that changes whenever another connection commits. Asking for it reads no table. */
export function dataVersionOf(database: Database): number {
  return database.pragma("data_version", { simple: true }) as number;
}
