import { TetherError } from "../../../core/errors.ts";
import { listSome } from "../../../core/text.ts";
import { withRecords } from "../../../harness/records.ts";
import { searchAll } from "../../../memory/control/browse.ts";
import { PROJECT_SCOPE } from "../../../memory/sqlite/note-store.ts";
import { foundLine } from "../../views/mem-view.ts";
import { type OutputOptions, print } from "../../views/output.ts";

export function pin(key: string, words: string[], options: OutputOptions): Promise<void> {
  return withRecords(process.cwd(), ({ notes }) => {
    const value = words.join(" ").trim();
    const stored = notes.pin(PROJECT_SCOPE, key, value);
    print(options, { scope: PROJECT_SCOPE, ...stored }, () => [
      `Pinned ${stored.key} = ${stored.value}`,
      ...(stored.value === value ? [] : ["What looked like a secret was not kept."]),
    ]);
  });
}

export function search(words: string[], options: OutputOptions & { limit?: number }): Promise<void> {
  return withRecords(process.cwd(), ({ database }) => {
    const hits = searchAll(database, words.join(" "), options.limit);
    const views = hits.map(({ sessionId, ...hit }) => ({ ...hit, session: sessionId }));
    print(options, views, () => (hits.length > 0 ? hits.map(foundLine) : ["No matches."]));
  });
}

export function unpin(key: string, options: OutputOptions): Promise<void> {
  return withRecords(process.cwd(), ({ notes }) => {
    if (!notes.unpin(PROJECT_SCOPE, key)) {
      const keys = notes.pins(PROJECT_SCOPE).map((each) => each.key);
      const others = keys.length > 0 ? `Give one of: ${listSome(keys, 20)}.` : "Nothing is pinned.";
      throw new TetherError(`there is no project pin "${key}". ${others}`);
    }
    print(options, { scope: PROJECT_SCOPE, key }, () => [`Unpinned ${key}`]);
  });
}
