// Programs that only run another command.
import { basename } from "node:path";
import { nameSet } from "../../../core/text.ts";
import { MAX_DEPTH } from "../limits.ts";
import { hasAny, type OptionsAndOperands, readCommandLine } from "./command-line.ts";
import { type ShellField, UNKNOWN_FIELD } from "./fields.ts";
import { enter, type ShellLocation } from "./location.ts";
import type { Variables } from "./variables.ts";

export interface Invocation {
  /** The program's name, without its folder. A redirect that empties a file is the program ">". */
  readonly program: string;
  readonly args: readonly ShellField[];
  readonly location: ShellLocation;
  /** What the script has assigned so far. */
  readonly variables?: Variables;
  /** It is in a loop. */
  readonly repeats?: boolean;
}

const SHELLS = nameSet("sh bash dash ksh zsh");
const LAUNCHER_OPTIONS = new Map(
  Object.entries({
    builtin: "",
    busybox: "",
    command: "-v -V",
    doas: "-u= -C=",
    env: "-u/--unset= -C/--chdir=",
    exec: "-a=",
    ionice: "-c/--class= -n/--classdata=",
    nice: "-n/--adjustment=",
    noglob: "",
    nohup: "",
    npx: "-p/--package=",
    setsid: "",
    stdbuf: "-i/--input= -o/--output= -e/--error=",
    sudo: "-u/--user= -g/--group= -p/--prompt= -C/--close-from= -T/--command-timeout= -D/--chdir=",
    time: "-f/--format= -o/--output=",
    timeout: "-s/--signal= -k/--kill-after=",
    xargs: "-a/--arg-file= -d/--delimiter= -E= -I= -L= -n/--max-args= -P/--max-procs= -s/--max-chars=",
  }),
);

/** What a simple command finally runs, if anything. */
export function lookThroughLaunchers(
  [name, ...args]: readonly ShellField[],
  location: ShellLocation,
  depth = 0,
): Invocation | undefined {
  if (!name || depth > MAX_DEPTH) return undefined;
  const program = basename(name.text);
  const table = LAUNCHER_OPTIONS.get(program);
  if (table === undefined) return { program, args, location };

  const line = readCommandLine(args, table, "first");
  if (hasAny(line, "-v -V --help")) return undefined;
  const folder = line.options.get("--chdir");
  return lookThroughLaunchers(
    launchedBy(program, line),
    folder ? enter(folder, location) : location,
    depth + 1,
  );
}

/** The source that a shell or `eval` is given to run. `input` is its heredoc or here-string. */
export function scriptOf({ program, args }: Invocation, input: string | undefined): string | undefined {
  if (program === "eval") return args.map(({ text }) => text).join(" ");
  if (!SHELLS.has(program)) return undefined;
  const line = readCommandLine(args, "-c -n -s -o= -O= --rcfile=", "first");
  if (hasAny(line, "-n")) return undefined;
  if (hasAny(line, "-c")) return line.operands[0]?.text;
  return line.operands.length === 0 || hasAny(line, "-s") ? input : undefined;
}

function launchedBy(program: string, { options, operands }: OptionsAndOperands): readonly ShellField[] {
  if (program === "timeout") return operands.slice(1);
  if (program === "xargs") {
    const mark = options.get("-I")?.text;
    if (!mark) return [...operands, UNKNOWN_FIELD];
    return operands.map((field) =>
      field.text.includes(mark)
        ? { text: field.text.split(mark).join(UNKNOWN_FIELD.text), isKnown: false }
        : field,
    );
  }
  const start = operands.findIndex(({ text }) => !/^\w+=/.test(text));
  return start === -1 ? [] : operands.slice(start);
}
