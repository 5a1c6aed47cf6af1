import { names } from "../text.ts";
import { type Argument, isOneOf, mayBeOption } from "./argument.ts";

const WITHOUT_VALUE = names(`-E -H -L -P -a -and -depth -empty -executable -false -follow -ls -mount -nogroup
  -not -nouser -o -or -print -print0 -prune -quit -readable -true -writable -xdev`);
const WITH_VALUE =
  names(`-amin -atime -cmin -ctime -gid -group -ilname -iname -inum -ipath -iregex -iwholename
  -links -lname -maxdepth -mindepth -mmin -mtime -name -newer -newermt -path -perm -printf -regex -regextype
  -samefile -size -type -uid -user -wholename -xtype`);

/** Whether a `find` expression holds only tests and actions that print. */
export function isReadOnlyFind(args: readonly Argument[]): boolean {
  const remaining = args.values();
  for (const arg of remaining) {
    if (isOneOf(arg, WITH_VALUE)) {
      if (!remaining.next().value?.isSingle) return false;
    } else if (mayBeOption(arg) && !isOneOf(arg, WITHOUT_VALUE)) {
      return false;
    }
  }
  return true;
}
