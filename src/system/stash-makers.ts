// Who made each entry of the stash: a small file for each, named after its commit, in the clone's state folder.
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { parseLenientJson } from "../core/json.ts";
import { readContent, writePrivateFile } from "./files.ts";
import type { Clone } from "./workspace.ts";

const LONGEST_RECORD = 16 * 1024;

const stasherSchema = z.object({
  session: z.string(),
  /** `MAIN_AGENT`, or a subagent's id. Absent if the call could not be read beforehand. */
  author: z.string().optional(),
  worktree: z.string(),
  /** It is a plain command, which is the user's own. */
  isPlain: z.boolean(),
});
export type Stasher = z.infer<typeof stasherSchema>;

export class StashMakers {
  private readonly folder: string;

  constructor({ stateFolder }: Clone) {
    this.folder = join(stateFolder, "stashes");
  }

  get commits(): string[] {
    return existsSync(this.folder) ? readdirSync(this.folder) : [];
  }

  of(commit: string): Stasher | undefined {
    const content = readContent(join(this.folder, commit), LONGEST_RECORD);
    const json = Buffer.isBuffer(content) ? parseLenientJson(content.toString()) : undefined;
    return json && "value" in json ? stasherSchema.safeParse(json.value).data : undefined;
  }

  record(commit: string, maker: Stasher): void {
    writePrivateFile(join(this.folder, commit), JSON.stringify(maker));
  }

  forget(commit: string): void {
    rmSync(join(this.folder, commit), { force: true });
  }
}
