import { names } from "../../core/text.ts";
import { type Argument, isOneOf, mayStartWithDash, withoutDash } from "./argument.ts";

const WITHOUT_VALUE = names(`-E -H -L -P -a -and -daystart -depth -empty -executable -false -follow -ls -mount
  -nogroup -not -nouser -o -or -print -print0 -prune -quit -readable -true -writable -xdev`);
const WITH_VALUE = names(`-amin -anewer -atime -cmin -cnewer -ctime -fstype -gid -group -ilname -iname -inum
  -ipath -iregex -iwholename -links -lname -maxdepth -mindepth -mmin -mtime -name -newer -newermt -path -perm
  -printf -regex -regextype -samefile -size -type -uid -user -wholename -xtype`);

/** The commands that `find` runs with `-exec`, if the rest of its expression only tests and prints. */
export function findExecuted(args: readonly Argument[]): Argument[][] | undefined {
  const commands: Argument[][] = [];
  const remaining = args.values();
  for (const arg of remaining) {
    if (arg.literal === "-exec") {
      const command = takeCommand(remaining);
      if (!command?.length) return undefined;
      commands.push(command);
    } else if (isOneOf(arg, WITH_VALUE)) {
      if (!remaining.next().value?.isSingle) return undefined;
    } else if (mayStartWithDash(arg) && !isOneOf(arg, WITHOUT_VALUE)) {
      return undefined;
    }
  }
  return commands;
}

function takeCommand(remaining: Iterable<Argument>): Argument[] | undefined {
  const words: Argument[] = [];
  for (const word of remaining) {
    if (word.literal === ";") return words.map((each) => withPath(each, true));
    if (word.literal === "+" && words.at(-1)?.literal === "{}")
      return words.map((each) => withPath(each, false));
    // BSD find ends the command at any word that starts like its terminator.
    if (word.literal === undefined ? /^(?:[;+{]|$)/.test(word.prefix) : /^[;+]/.test(word.literal)) break;
    words.push(word);
  }
  return undefined;
}

/** A word after a path has replaced `{}`. A path begins with its starting point, and so with no dash. */
function withPath(word: Argument, isOnePath: boolean): Argument {
  if (word.literal?.includes("{}") === false) return word;
  const [prefix = ""] = word.prefix.split("{");
  return withoutDash({ literal: undefined, prefix, isSingle: word.isSingle && isOnePath, text: word.text });
}
