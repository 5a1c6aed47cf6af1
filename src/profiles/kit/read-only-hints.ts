// An MCP server may mark a tool as read-only. No agent's hook passes that on, so it is asked for separately.
import * as z from "zod";
import type { Logger } from "../../system/logger.ts";

/** The time limit for listing tools, long enough for a server to start behind `npx` or in a container. */
export const LISTING_TIMEOUT_MS = 30_000;

export interface McpTool {
  /** The tool's name in the agent's hooks, with its server's prefix. */
  name: string;
  isReadOnly: boolean;
}

/** A tool as its server lists it, under its own name. */
export const mcpToolSchema = z
  .object({ name: z.string(), annotations: z.object({ readOnlyHint: z.boolean().nullish() }).nullish() })
  .transform(({ name, annotations }): McpTool => ({ name, isReadOnly: annotations?.readOnlyHint === true }));

/** Lists each server's tools once, when a call first depends on it: that starts a second copy of the server. */
export class ReadOnlyHints {
  private readonly log: Logger;
  private readonly listings = new Map<string, Promise<McpTool[]>>();

  constructor(log: Logger) {
    this.log = log;
  }

  /**
   * Whether the tool is marked read-only. False if the tools cannot be listed, or if another of the same name
   * may write.
   */
  async isReadOnly(tool: string, server: string, listTools: () => Promise<McpTool[]>): Promise<boolean> {
    const listing =
      this.listings.get(server) ??
      listTools().catch((error) => {
        this.log.warn({ err: error, server }, "an MCP server's tools could not be listed");
        return [];
      });
    this.listings.set(server, listing);
    const named = (await listing).filter(({ name }) => name === tool);
    return named.length > 0 && named.every(({ isReadOnly }) => isReadOnly);
  }
}
