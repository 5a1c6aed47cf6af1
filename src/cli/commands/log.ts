import { shortId, truncate } from "../../core/text.ts";
import { alignColumns, type OutputOptions, print } from "../output.ts";
import { withMaster } from "../with-master.ts";

const LINES_FOR_PEOPLE = 50;

export function log(id: string | undefined, options: OutputOptions & { limit?: number }): Promise<void> {
  return withMaster(async (master) => {
    const limit = options.limit ?? (options.json ? Number.MAX_SAFE_INTEGER : LINES_FOR_PEOPLE);
    const entries = await master.request("log", { idPrefix: id || undefined, limit });
    const views = entries.map(({ seq, at, ...entry }) => ({ seq, at: new Date(at).toISOString(), ...entry }));
    print(options, views, () => {
      if (entries.length === 0) return ["Nothing has been submitted yet."];
      return alignColumns(
        entries.map(({ at, intent, event, message }) => [
          localTime(at),
          shortId(intent),
          event,
          truncate(message, 200),
        ]),
      );
    });
  });
}

function localTime(at: number): string {
  const shifted = new Date(at - new Date(at).getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 19).replace("T", " ");
}
