import { dirname } from "node:path";
import type { ProcessIdentity } from "../../intents/intent.ts";
import { identityOf, isAlive, terminate } from "../../system/processes.ts";
import { descendantsOf, filesOpenIn } from "../kit/open-files.ts";

/** The file that Copilot keeps open in the folder of each conversation that it has loaded. */
const IN_USE = /\/session-state\/[^/]+\/inuse\.\d+\.hold$/;
const TIME_TO_END_MS = 1000;

/** Copilot's own process, behind whatever starts it. Another that a command or a gate runs later is not taken for it. */
export class CopilotProcess {
  private found: ProcessIdentity | undefined;

  /** The folders of the conversations that it has open. */
  openFolders(): string[] {
    if (!this.found || !isAlive(this.found)) {
      const pid = descendantsOf(String(process.pid)).find((each) => filesOpenIn(each, IN_USE).length > 0);
      this.found = pid ? identityOf(Number(pid)) : undefined;
    }
    return this.found ? filesOpenIn(String(this.found.pid), IN_USE).map(dirname) : [];
  }

  /** Its npm launcher passes no signal on, and so can leave it running. */
  async end(): Promise<void> {
    if (this.found) await terminate(this.found, TIME_TO_END_MS);
  }
}
