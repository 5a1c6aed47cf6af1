// Shows a hold in Codex's footer. It is the only text there that can change while a hook is waiting.
// Codex reads the footer from an MCP server every second; that server is the shim, behind a pipe.
import { once } from "node:events";
import { createServer, type Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import * as z from "zod";
import { parseLenientJson } from "../../core/json.ts";
import { printable } from "../../core/text.ts";
import { footerItems } from "./footer-items.ts";
import { inlineToml } from "./inline-toml.ts";

/** The MCP server's name. It would replace a server of the user's that had the same one. */
const SERVER = "tether_hold_footer";
const URI = "ui://tether/footer";
const STATE = "com.openai/codex-statusline-state";
const TOOL = {
  name: "footer",
  title: "tether",
  inputSchema: { type: "object", properties: {} },
  // Visible to the app alone, so the model gets no new tool.
  _meta: {
    ui: { visibility: ["app"] },
    "openai/ui": { entrypoints: [{ type: "statusline", resourceUri: URI }] },
  },
};
const PIPE = `process.stdin.pipe(require("node:net").connect(process.argv[1]).on("close", () => process.exit())).pipe(process.stdout)`;
/** The rows of the footer. Codex cuts off any more. */
const MOST_ROWS = 3;
const METHOD_NOT_FOUND = -32601;

const requestSchema = z.object({
  id: z.union([z.string(), z.number()]),
  method: z.string(),
  params: z.object({ _meta: z.record(z.string(), z.unknown()).optional() }).optional(),
});
type Request = z.infer<typeof requestSchema>;

export class CodexStatusLine {
  /** The shim's status lines. */
  lines: string[] = [];
  /** The profile's own line, shown below them. */
  notice: string | undefined;
  private readonly server = createServer((socket) => this.serve(socket));

  /** Returns the `-c` overrides that have Codex show it. */
  async open(folder: string): Promise<string[]> {
    const path = join(folder, "footer");
    await once(this.server.listen(path), "listening");
    return [
      "features.tui_extensions_statusline=true",
      `mcp_servers.${SERVER}=${inlineToml({ command: process.execPath, args: ["-e", PIPE, path] })}`,
      `tui.status_line_provider=${inlineToml({ server: SERVER, tool: TOOL.name })}`,
    ];
  }

  close(): void {
    this.server.close();
  }

  private serve(socket: Socket): void {
    createInterface(socket)
      .on("error", () => socket.destroy())
      .on("line", (line) => {
        const parsed = parseLenientJson(line);
        const request = "value" in parsed ? requestSchema.safeParse(parsed.value).data : undefined;
        if (!request) return;
        const result = this.resultOf(request);
        const outcome = result
          ? { result }
          : { error: { code: METHOD_NOT_FOUND, message: "Method not found" } };
        socket.write(`${JSON.stringify({ jsonrpc: "2.0", id: request.id, ...outcome })}\n`);
      });
  }

  private resultOf({ method, params }: Request): object | undefined {
    const state = params?._meta?.[STATE];
    switch (method) {
      case "initialize":
        return {
          protocolVersion: "2025-06-18",
          capabilities: { tools: {}, resources: {} },
          serverInfo: { name: SERVER, version: "1" },
        };
      case "ping":
        return {};
      case "tools/list":
        return { tools: [TOOL] };
      case "resources/list":
        return { resources: [] };
      case "resources/templates/list":
        return { resourceTemplates: [] };
      case "resources/read":
        // Only the TUI sends its state, so a model that reads resources gets nothing.
        return {
          contents: state ? [{ uri: URI, mimeType: "application/json", text: this.draw(state) }] : [],
        };
      default:
        return undefined;
    }
  }

  private draw(state: unknown): string {
    const lines = fitted([...this.lines, ...(this.notice ? [this.notice] : [])]);
    const maxLines = lines.length === 1 ? MOST_ROWS - 1 : 1;
    const rows = lines.map((line) => ({
      type: "text",
      props: { color: "yellow", maxLines },
      children: [printable(line)],
    }));
    const items = footerItems(state).flatMap(({ text, color }, index) => [
      ...(index > 0 ? [" · "] : []),
      { type: "text", props: { color }, children: [printable(text)] },
    ]);
    const usual = { type: "text", props: { maxLines: 1 }, children: items };
    return JSON.stringify({ type: "col", props: { gap: 0 }, children: [...rows, usual].slice(0, MOST_ROWS) });
  }
}

/**
 * Fits lines into the rows. A hold's heading shares one with the other's task, so that its evidence and keys
 * each keep theirs.
 */
function fitted(lines: string[]): string[] {
  if (lines.length <= MOST_ROWS) return lines;
  return [lines.slice(0, 2), lines.slice(2, 3), lines.slice(3)].map((row) => row.join(" "));
}
