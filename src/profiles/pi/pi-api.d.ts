// The part of pi's API that the extension uses. pi provides this module when it loads one.
declare module "@earendil-works/pi-coding-agent" {
  export const VERSION: string;

  export class ExtensionRunner {
    emitToolCall(event: ToolCallEvent): Promise<ToolCallResult>;
  }

  export interface ToolCallEvent {
    toolName: string;
    input: unknown;
  }

  export type ToolCallResult = { block: true; reason: string; terminate?: boolean } | undefined;

  export interface ExtensionContext {
    cwd: string;
    mode: string;
    /** Aborts when the user interrupts the run. */
    signal: AbortSignal | undefined;
    sessionManager: { getSessionId(): string };
    ui: {
      notify(message: string, level: "warning"): void;
      setWidget(key: string, lines: string[] | undefined): void;
    };
    abort(): void;
    hasPendingMessages(): boolean;
  }

  export interface ExtensionAPI {
    on<Event extends object>(
      name: string,
      handler: (event: Event, context: ExtensionContext) => unknown,
    ): void;
    getAllTools(): { name: string; sourceInfo: { path: string }; annotations?: { readOnlyHint?: boolean } }[];
  }
}
