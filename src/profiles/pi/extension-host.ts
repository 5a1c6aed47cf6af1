// The shim's end of the extension: puts it where pi can load it, and takes its requests.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { CANNOT_PROCEED } from "../../session/agent-messages.ts";
import { writePrivateFile } from "../../system/files.ts";
import { launcherPath } from "../../system/installation.ts";
import type { Trial } from "../kit/profile.ts";
import { eventSchema, type PiEvent } from "./events.ts";

/** The extension's file. The package ships its source, and pi runs TypeScript. */
const SOURCE = join(dirname(launcherPath), "../src/profiles/pi/extension.ts");

/** What the extension reads from the file beside it. */
export interface ExtensionLink {
  port: number;
  /** The header lines that every request must carry. */
  headers: string;
  cannotProceed: string;
}

export interface HostedExtension {
  /** The arguments that load it. */
  args: string[];
  close(): void;
}

export async function hostExtension(
  trial: Trial,
  answer: (event: PiEvent, signal: AbortSignal) => Promise<object>,
): Promise<HostedExtension> {
  const source = readFileSync(SOURCE, "utf8");
  const file = join(trial.scratchFolder, "pi/tether.ts");
  const { url, headers, close } = await trial.serveHooks(async (request, signal) => {
    const event = eventSchema.parse(request);
    // pi loads it again for `/reload` or another session, and would go on without it if it had been cleaned away.
    if (event.type === "session_shutdown") install();
    return answer(event, signal);
  });

  function install(): void {
    const lines = Object.entries(headers).map((header) => header.join(": "));
    const link: ExtensionLink = {
      port: Number(new URL(url).port),
      headers: lines.join("\r\n"),
      cannotProceed: CANNOT_PROCEED,
    };
    writePrivateFile(file, source);
    writePrivateFile(join(dirname(file), "link.json"), JSON.stringify(link));
  }
  install();
  return { args: ["--extension", file], close };
}
