// Finds an agent's transcript with no hook's help, among the files that it has open. Only Linux shows those.
import { readdirSync, readFileSync, readlinkSync } from "node:fs";

/** A process's descendants, each before its own. Only its first thread is looked at, where a launcher starts the next program. */
export function descendantsOf(pid: string): string[] {
  const children = orNone(
    () => readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? [],
  );
  return children.flatMap((child) => [child, ...descendantsOf(child)]);
}

export function filesOpenIn(pid: string, pattern: RegExp): string[] {
  return orNone(() => readdirSync(`/proc/${pid}/fd`))
    .flatMap((descriptor) => orNone(() => [readlinkSync(`/proc/${pid}/fd/${descriptor}`)]))
    .filter((path) => pattern.test(path));
}

/** What `read` gives, or nothing if it fails: processes and descriptors come and go. */
function orNone(read: () => string[]): string[] {
  try {
    return read();
  } catch {
    return [];
  }
}
