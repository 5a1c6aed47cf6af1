// Only what exists can be mounted on, so a protected path that is absent gets a harmless placeholder.
// Removing one lifts its protection in every sandbox, so the clone's last sandbox to close removes them all.

import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { v4 as uuid } from "uuid";
import { readContent, writePrivateFile } from "../files.ts";
import { ancestorsOf } from "../paths.ts";
import { mayBePresent } from "../presence-files.ts";
import { ownIdentity, tagOf } from "../processes.ts";
import type { Clone } from "../workspace.ts";
import { type AccessRule, ruleFor } from "./rules.ts";
import { entriesOf } from "./survey.ts";

/** A path and its content, which is null for a folder. */
type Placed = [string, string | null];

export class Placeholders {
  private readonly clone: Clone;
  private readonly owner = tagOf(ownIdentity());
  private readonly folder: string;
  private readonly id = uuid();
  private readonly placed: Placed[] = [];

  constructor(clone: Clone) {
    this.clone = clone;
    this.folder = join(clone.stateFolder, "sandboxes");
    this.record();
  }

  provideFor(rules: AccessRule[]): void {
    for (const { path, placeholder, standIn } of rules) {
      if (!placeholder || fs.existsSync(path)) continue;
      if (!standIn && ruleFor(rules, dirname(path))?.access !== "write") continue;
      const absent = ancestorsOf(path).filter((each) => !fs.existsSync(each));
      const content = placeholder === "folder" ? null : placeholder.content;
      this.placed.push(...absent.map((each): Placed => [each, each === path ? content : null]));
      this.record();
      fs.mkdirSync(content === null ? path : dirname(path), { recursive: true });
      if (content !== null) this.create(path, content);
    }
  }

  release(): void {
    attempt(() => fs.renameSync(this.recordPath(this.owner), this.recordPath("closed")));
    const records = entriesOf(this.folder).map(({ name }) => name);
    const owners = records.flatMap((name) => /^\d[\w.]*(?=-)/.exec(name) ?? []);
    if (owners.some((owner) => mayBePresent(this.clone, owner))) return;
    const placed: Placed[] = [];
    for (const name of records) {
      attempt(() => placed.push(...JSON.parse(fs.readFileSync(join(this.folder, name), "utf8"))));
      attempt(() => fs.rmSync(join(this.folder, name)));
    }
    // A placeholder that has been put to use since stays.
    for (const [path, content] of placed.sort(([one], [other]) => other.length - one.length)) {
      if (content === null) attempt(() => fs.rmdirSync(path));
      else if (String(readContent(path, 64)) === content) attempt(() => fs.rmSync(path));
    }
  }

  /** Creates the file whole at once where the file system can link, as a git that is running may read it. */
  private create(path: string, content: string): void {
    const staging = join(dirname(this.folder), this.id);
    fs.writeFileSync(staging, content);
    attempt(() => fs.linkSync(staging, path));
    fs.rmSync(staging);
    if (!fs.existsSync(path)) fs.writeFileSync(path, content);
  }

  private record(): void {
    writePrivateFile(this.recordPath(this.owner), JSON.stringify(this.placed));
  }

  private recordPath(owner: string): string {
    return join(this.folder, `${owner}-${this.id}.json`);
  }
}

function attempt(action: () => unknown): void {
  try {
    action();
  } catch {
    // Another sandbox was quicker, or the folder has gone.
  }
}
