import { posix } from "node:path";
import { unique } from "../../core/text.ts";
import { type Argument, isOneOf } from "./argument.ts";

type Lister = (folder: string) => readonly string[] | undefined;

const MAX_FOLDERS = 16;
// Not `-`, zsh's `+1`, or `..`, which depends on the links by which the shell came.
const UNCERTAIN_TARGET = /^[-+=]|(?:^|\/)\.\.(?:\/|$)/;

/** The folders that a shell may be in. Any `cd` may fail or be skipped, so each one only adds to them. */
export class Folders {
  private readonly paths: readonly string[] | undefined;
  private readonly list: Lister;

  private constructor(paths: readonly string[] | undefined, list: Lister) {
    this.paths = paths;
    this.list = list;
  }

  static startingIn(cwd: string, list: Lister): Folders {
    const listings = new Map<string, readonly string[] | undefined>();
    return new Folders(posix.isAbsolute(cwd) ? [cwd] : undefined, (folder) => {
      if (!listings.has(folder)) listings.set(folder, list(folder));
      return listings.get(folder);
    });
  }

  unknown(): Folders {
    return new Folders(undefined, this.list);
  }

  after(command: readonly Argument[]): Folders {
    if (!this.paths || !mayChangeFolder(command)) return this;
    const target = command.length === 2 ? command[1]?.literal : undefined;
    if (command[0]?.literal !== "cd" || !target || UNCERTAIN_TARGET.test(target)) return this.unknown();
    const paths = unique(this.paths.flatMap((path) => [path, posix.resolve(path, target)]));
    return paths.length > MAX_FOLDERS ? this.unknown() : new Folders(paths, this.list);
  }

  /** Whether a glob that ends in `suffix` may match a name that starts with a dash. */
  mayHoldOption(suffix: string): boolean {
    return this.mayHold((name) => name.startsWith("-") && name.toLowerCase().endsWith(suffix.toLowerCase()));
  }

  mayHold(matches: (name: string) => boolean): boolean {
    return this.paths?.some((path) => this.list(path)?.some(matches) ?? !this.isMissing(path)) ?? true;
  }

  /**
   * The same as `mayHold`, with the folders above. Those are unknown after a `cd`, which may have followed a
   * link.
   */
  mayHoldOrInherit(matches: (name: string) => boolean): boolean {
    const [path, other] = this.paths ?? [];
    if (path === undefined || other !== undefined || this.mayHold(matches)) return true;
    return path !== "/" && new Folders([posix.dirname(path)], this.list).mayHoldOrInherit(matches);
  }

  /**
   * Whether a folder is certainly absent. Only an ASCII name can be, as file systems may ignore Unicode
   * forms and case.
   */
  private isMissing(path: string): boolean {
    const name = posix.basename(path).toLowerCase();
    if (!/^[ -~]+$/.test(name)) return false;
    const parent = posix.dirname(path);
    return this.list(parent)?.every((each) => each.toLowerCase() !== name) ?? this.isMissing(parent);
  }
}

export function mayChangeFolder(command: readonly Argument[]): boolean {
  const program = command.find((word) => !isOneOf(word, ["command", "time", "-p", "--"]));
  return isOneOf(program, ["cd", "chdir", "popd", "pushd"]);
}
