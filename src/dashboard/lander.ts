// Lands work for a page, by running `tether land`: its gates get the user's PATH, and it decides as in a terminal.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import * as z from "zod";
import { messageOf, TetherError } from "../core/errors.ts";
import { launcherPath } from "../system/installation.ts";

const MOST_PREVIEWS = 20;

/** What the page shows of `tether land --json`. */
const reportSchema = z.object({
  base_branch: z.string(),
  undo: z.string().nullable(),
  gates: z.array(z.string()),
  entries: z.array(
    z.object({
      branch: z.string(),
      state: z.string(),
      description: z.string(),
      summary: z.string().nullable(),
      files: z.array(z.string()),
      committed: z.array(z.string()),
      not_committed: z.array(z.string()),
    }),
  ),
  left_out: z.array(z.object({ name: z.string(), reason: z.string() })),
});

/** `remarks` are what the command said on stderr. */
export type LandReport = z.infer<typeof reportSchema> & { remarks: string };
export type LandPreview = LandReport & { id: string };

/** A confirmed preview. With neither a report nor an error, it is still running. */
export interface LandRun {
  id: string;
  report?: LandReport;
  error?: string;
}

export class Lander {
  private readonly cwd: string;
  /** By id: the branches that a preview showed, and their landing once that is confirmed. */
  private readonly previews = new Map<string, { branches: string[]; run?: LandRun }>();

  constructor(cwd: string) {
    this.cwd = cwd;
  }

  /** What landing this id or branch would do; with none, all finished work. */
  async preview(name: string | undefined): Promise<LandPreview> {
    const report = await this.runLand(["--dry-run", ...(name === undefined ? ["--all"] : ["--", name])]);
    const id = randomUUID();
    this.previews.set(id, { branches: report.entries.map(({ branch }) => branch) });
    for (const old of [...this.previews.keys()].slice(0, -MOST_PREVIEWS)) this.previews.delete(old);
    return { ...report, id };
  }

  /** Starts to land the branches of a preview, and no others. Confirming it again does nothing. */
  confirm(id: string, onEnd: () => void): void {
    const preview = this.previews.get(id);
    if (!preview) throw new TetherError("that confirmation is out of date. Press Land again.");
    if (preview.run) return;
    const run: LandRun = { id };
    preview.run = run;
    this.runLand(["--yes", "--", ...preview.branches])
      .then(
        (report) => Object.assign(run, { report }),
        (error) => Object.assign(run, { error: messageOf(error) }),
      )
      .finally(onEnd);
  }

  runOf(id: string): LandRun {
    return this.previews.get(id)?.run ?? { id };
  }

  /** The command also prints its report when it exits with a gate's failure or a conflict. */
  private runLand(args: string[]): Promise<LandReport> {
    const options = { cwd: this.cwd, maxBuffer: Number.POSITIVE_INFINITY };
    return new Promise<{ stdout: string; remarks: string }>((resolve, reject) => {
      execFile(
        process.execPath,
        [launcherPath, "land", "--json", ...args],
        options,
        (error, stdout, stderr) => {
          const remarks = stderr.replace(/^tether: /gm, "").trim();
          const silence = `\`tether land\` ended early (${error?.signal ?? error?.code}). Run it in a terminal to go on.`;
          if (stdout === "") reject(new TetherError(error?.signal || !remarks ? silence : remarks));
          else resolve({ stdout, remarks });
        },
      ).stdin?.end();
    }).then(({ stdout, remarks }) => ({ ...reportSchema.parse(JSON.parse(stdout)), remarks }));
  }
}
