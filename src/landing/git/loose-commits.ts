// A deleted branch leaves no ref and no reflog. Its latest commits are still loose objects, until git packs them.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { commonFolderOf } from "../../system/git/head.ts";
import type { Repository } from "./repository.ts";

/** The commits that were written since this moment and are not packed, the latest first. */
export async function looseCommitsSince(repo: Repository, since: number): Promise<string[]> {
  const objects = join(commonFolderOf(repo.gitFolder), "objects");
  const writtenAt = (path: string): number =>
    statSync(join(objects, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const ids = readdirSync(objects)
    .filter((folder) => /^[0-9a-f]{2}$/.test(folder) && writtenAt(folder) >= since)
    .flatMap((folder) =>
      readdirSync(join(objects, folder)).map((name) => ({
        id: folder + name,
        at: writtenAt(join(folder, name)),
      })),
    )
    .filter(({ at }) => at >= since)
    .sort((one, other) => other.at - one.at);
  const input = ids.map(({ id }) => `${id}\n`).join("");
  const types = await repo.output(["cat-file", "--batch-check"], { input });
  return types.match(/^\w+(?= commit )/gm) ?? [];
}
