import { spawnSync } from "node:child_process";
import { pathWithSystemTools } from "../../system/executable.ts";

/** Node has no termios, so a terminal's settings are read and set through stty. Empty if that fails. */
export function stty(terminal: number, setting: string): string {
  const { stdout } = spawnSync("stty", [setting], {
    stdio: [terminal, "pipe", "ignore"],
    env: { PATH: pathWithSystemTools() },
    encoding: "utf8",
  });
  return stdout ?? "";
}
