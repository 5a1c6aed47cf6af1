// Shows a hold in Qwen Code's status line. It is the only text there that can change while a hook is waiting.
import { join } from "node:path";
import * as z from "zod";
import { printable, shellQuote } from "../../core/text.ts";
import { writePrivateFile } from "../../system/files.ts";
import type { QwenSettings } from "./settings.ts";

const REFRESH_SECS = 2;
/** Much like the line that Qwen Code draws by default: the folder, the branch and the model. */
const USUAL_LINE = `printf '➜ %s · git:(%s) · %s\\n' "$(basename "$(pwd)")" "$(git branch --show-current 2>/dev/null)" \\
  "$(sed -n 's/.*"display_name":"\\([^"]*\\)".*/\\1/p')"`;

const commandSchema = z.object({
  type: z.literal("command").default("command"),
  command: z.string(),
  refreshInterval: z.number().optional(),
});

export class QwenStatusLine {
  /**
   * The launch's `statusLine`, which shows the user's own while there is no hold. There is none if they have chosen a
   * preset, which no command can draw, or if the line is the administrator's or the project's.
   */
  readonly setting: object | undefined;
  lines: string[] = [];
  private readonly textFile: string;

  constructor(folder: string, qwen: QwenSettings) {
    this.textFile = join(folder, "status");
    const file = qwen.files.findLast(({ settings }) => settings.ui?.statusLine !== undefined);
    const own = commandSchema.safeParse(file ? file.settings.ui?.statusLine : { command: USUAL_LINE }).data;
    // A project's command may be run only if its folder is trusted.
    if (!own || file === qwen.system || file === qwen.project) return;
    const script = join(folder, "status.sh");
    writePrivateFile(script, statusScript(this.textFile, own));
    this.setting = {
      type: "command",
      command: `/bin/sh ${shellQuote(script)}`,
      refreshInterval: REFRESH_SECS,
    };
  }

  /** There are two rows. A hold's heading, task and evidence share the first, so that its keys keep the second. */
  show(lines: string[]): void {
    this.lines = lines;
    const split = lines.length > 3 ? 3 : 1;
    const rows = [lines.slice(0, split), lines.slice(split)].filter((row) => row.length > 0);
    writePrivateFile(
      this.textFile,
      rows.map((row) => `${row.map((line) => printable(line).trim()).join(" ")}\n`).join(""),
    );
  }
}

/** The user's command may be costly, so our refreshes run it only on new input, unless it has refreshes of its own. */
function statusScript(textFile: string, { command, refreshInterval }: z.infer<typeof commandSchema>): string {
  const [text, input, output] = ["", ".input", ".output"].map((ending) => shellQuote(textFile + ending));
  const period = refreshInterval ? `$(($(date +%s) / ${Math.ceil(Math.max(1, refreshInterval))}))` : "";
  return `input=$(cat)
now="${period}$input"
if [ "$now" != "$(cat ${input} 2>/dev/null)" ]; then
  printf '%s\\n' "$input" | /bin/sh -c ${shellQuote(command)} > ${output}
  printf '%s' "$now" > ${input}
fi
cat ${text} ${output} 2>/dev/null
exit 0`;
}
