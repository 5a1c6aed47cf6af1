// Which folders processes are working in.
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { run } from "./subprocess.ts";

export interface WorkingProcess {
  pid: number;
  /** Its program's name. */
  name: string;
  cwd: string;
}

/** Every process whose working folder this one may see. Throws if processes cannot be listed. */
export async function listWorkingProcesses(): Promise<WorkingProcess[]> {
  if (process.platform !== "linux") {
    const lsof = { file: "/usr/sbin/lsof", args: ["-w", "-d", "cwd", "-F", "pcn"] };
    const { stdout, timedOut } = await run(lsof, { cwd: "/", timeoutMs: 30_000 });
    if (timedOut || !stdout) throw new Error("lsof did not list the processes");
    const entries = [...stdout.matchAll(/^p(\d+)\nc(.*)\n(?:f.*\n)?n(.*)$/gm)];
    return entries.map(([, pid, name = "", cwd = ""]) => ({ pid: Number(pid), name, cwd }));
  }
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const cwd = readlinkSync(`/proc/${pid}/cwd`);
        return { pid: Number(pid), name: readFileSync(`/proc/${pid}/comm`, "utf8").trimEnd(), cwd };
      } catch {
        // It has ended meanwhile, or is another user's.
        return [];
      }
    });
}
