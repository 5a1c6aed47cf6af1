// An editor talks to its agent in lines of JSON, over standard input and output. The shim stands between them, to put
// its own messages where the user is looking.
import type { Readable, Writable } from "node:stream";
import type { EditorProtocol, Guard } from "../../profiles/kit/profile.ts";
import { AcpEditor } from "./acp-editor.ts";
import { StreamJsonEditor } from "./stream-json-editor.ts";

export interface AgentPipes {
  stdin: Writable;
  stdout: Readable;
}

export type EditorGuard = Pick<Guard, "afterTurn" | "guardSettings">;

export interface Editor {
  /** The agent's arguments, with any that the editor sends as a message. */
  completeArguments?(args: string[]): Promise<string[]>;
  /** Starts relaying. Until then the editor's input waits in its pipe. `env` is for any further tether that it needs. */
  connect(agent: AgentPipes, guard: EditorGuard, env: NodeJS.ProcessEnv): void;
  /** Shows a message in the conversation, once there is one. No model reads it. */
  show(message: string): void;
  /** The agent has exited. Resolves when its last output has been passed on. */
  close(): Promise<void>;
}

export function openEditor(protocol: EditorProtocol): Editor {
  return protocol === "acp" ? new AcpEditor() : new StreamJsonEditor();
}
