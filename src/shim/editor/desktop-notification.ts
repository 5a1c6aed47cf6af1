import { printable } from "../../core/text.ts";
import { run } from "../../system/subprocess.ts";

const APPLESCRIPT = 'on run argv\ndisplay notification (item 1 of argv) with title "tether"\nend run';

/** Shows a notification, where there is a desktop to do so. An editor need not draw what the shim sends it. */
export function notifyDesktop(message: string): void {
  const text = printable(message);
  // On Linux the body may hold markup.
  const command =
    process.platform === "darwin"
      ? { file: "osascript", args: ["-e", APPLESCRIPT, text] }
      : {
          file: "notify-send",
          args: ["--", "tether", text.replaceAll("&", "&amp;").replaceAll("<", "&lt;")],
        };
  run(command, { cwd: "/", timeoutMs: 10_000 }).catch(() => {});
}
