import { spawn } from "node:child_process";
import { pathWithSystemTools } from "../system/executable.ts";
import { END_TREE } from "../system/processes.ts";

// Reads orders until the shim's end of the pipe closes. If the shim has not called it off by then,
// the shim was killed, and the child goes too.
const SCRIPT = `
${END_TREE}
descendants_of() { for each in $(children_of "$1"); do echo "$each"; descendants_of "$each"; done; }
while IFS=' ' read -r order value; do
  case $order in
    watch) child=$value ;;
    restore) restore=$value ;;
    terminate) { family=$(descendants_of "$child"); kill -TERM "$child"; } 2>/dev/null ;;
    dismiss) for each in $family; do end_tree "$each"; done 2>/dev/null; exit ;;
  esac
done
[ -n "$child" ] || exit
{ end_tree "$child"; kill -KILL "-$child"; } 2>/dev/null
printf '%s%s' "$restore" "$1" >&2
`;

/** Ends the child, and all that it started, if the shim is killed. A signal handler cannot see SIGKILL. */
export class Watchdog {
  private readonly orders: NodeJS.WritableStream;

  /** Start it before any PTY, whose descriptor it would inherit and keep open. */
  constructor(messageIfKilled: string) {
    const watcher = spawn("/bin/sh", ["-c", SCRIPT, "tether-watchdog", messageIfKilled], {
      cwd: "/",
      env: { PATH: pathWithSystemTools() },
      detached: true,
      stdio: ["pipe", "ignore", "inherit"],
    });
    this.orders = watcher.stdin.on("error", () => {});
  }

  watch(pid: number): void {
    this.orders.write(`watch ${pid}\n`);
  }

  restoreTerminalWith(sequence: string): void {
    this.orders.write(`restore ${sequence}\n`);
  }

  /** Asks the child to end. What it had started is killed when it has, as a launcher may leave its agent running. */
  terminate(): void {
    this.orders.write("terminate\n");
  }

  dismiss(): Promise<void> {
    return new Promise((resolve) => this.orders.write("dismiss\n", () => resolve()));
  }
}
