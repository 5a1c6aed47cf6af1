// Shows a hold in Claude Code's status line. It is the only text there that can change while a hook
// is waiting: a hook's own messages appear once every hook of the call has answered.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { printable, shellQuote } from "../../core/text.ts";
import { writePrivateFile } from "../../system/files.ts";
import type { ClaudeSettings } from "./user-settings.ts";

const REFRESH_SECS = 2;

type Setting = NonNullable<ClaudeSettings["statusLine"]>;

export class ClaudeStatusLine {
  /** The `statusLine` of the launch's settings. It keeps the user's own status line, below the hold. */
  readonly setting: Setting;
  private readonly textFile: string;
  private readonly expiry: NodeJS.Timeout | undefined;

  constructor(folder: string, own: Setting | undefined) {
    this.textFile = join(folder, "status");
    const cache = join(folder, "own-status");
    const printHold = `while IFS= read -r line; do printf '%s\\n' "$line"; done < ${shellQuote(this.textFile)}`;
    this.setting = {
      ...own,
      type: "command",
      command: own?.command ? `${printHold}\n${cachedCommand(own.command, cache)}` : printHold,
      refreshInterval: Math.min(REFRESH_SECS, own?.refreshInterval ?? REFRESH_SECS),
    };
    if (own?.refreshInterval) {
      const everyMs = Math.max(1, Math.min(own.refreshInterval, 24 * 3600)) * 1000;
      this.expiry = setInterval(() => rmSync(`${cache}.input`, { force: true }), everyMs);
    }
    this.show([]);
  }

  show(lines: string[]): void {
    const [yellow, plain] = process.env.NO_COLOR ? ["", ""] : ["\x1b[33m", "\x1b[39m"];
    writePrivateFile(this.textFile, lines.map((line) => `${yellow}${printable(line)}${plain}\n`).join(""));
  }

  close(): void {
    clearInterval(this.expiry);
  }
}

/**
 * Wraps the user's command, which may be costly, so that our refreshes run it only when more than the clock
 * has changed.
 */
function cachedCommand(command: string, cache: string): string {
  const [inputFile, outputFile] = [shellQuote(`${cache}.input`), shellQuote(`${cache}.output`)];
  return `input=$(cat)
now=\${input%%'"total_duration_ms"'*}\${input#*'"total_api_duration_ms"'}
if [ "$now" != "$(cat ${inputFile} 2>/dev/null)" ]; then
  output=$(printf '%s\\n' "$input" | eval ${shellQuote(command)})
  printf '%s\\n' "$output" > ${outputFile}
  printf '%s' "$now" > ${inputFile}
fi
cat ${outputFile}`;
}
