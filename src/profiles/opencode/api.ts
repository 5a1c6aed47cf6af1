// The HTTP API of the TUI's own server.

import { Agent, type Dispatcher } from "undici";
import * as z from "zod";
import { parseStrictJson } from "../../core/json.ts";
import { readServerSentEvents } from "../../core/server-sent-events.ts";
import type { Conversation } from "./hooks.ts";

/** How long the event stream may be silent. It has a heartbeat every 10 s. */
const SILENCE_MS = 45_000;
/** How many stored messages are read, enough to reach back past a reconnect. */
const MESSAGES_TO_CATCH_UP = 20;

const envelopeSchema = z.object({ payload: z.unknown() });
const historySchema = z.array(z.object({ info: z.unknown(), parts: z.array(z.unknown()) }));
const statusesSchema = z.record(z.string(), z.unknown());

export interface ApiAddress {
  origin: string;
  username: string;
  password: string;
}

export interface Toast {
  message: string;
  variant: "info" | "warning";
  duration: number;
}

export class OpenCodeApi {
  private readonly address: ApiAddress;
  /**
   * The HTTP client. It waits for headers with no limit, since opening a project takes as long as the user's
   * plugins do.
   */
  private readonly dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: SILENCE_MS });

  constructor(address: ApiAddress) {
    this.address = address;
  }

  /** The events of every folder that it has open, the first of which says that it is connected. */
  async *events(): AsyncGenerator<unknown> {
    const body = await this.request("/global/event", {}, { headersTimeout: 5000 });
    for await (const data of readServerSentEvents(body)) yield payloadOf(data);
  }

  /** Resolves when the folder's plugins have been loaded, or skipped. */
  async openProject(directory: string): Promise<void> {
    await (await this.request("/path", { directory })).dump();
  }

  /** A session's latest stored messages, as the events that would have told of them. */
  async history(sessionID: string, directory: string): Promise<unknown[]> {
    const body = await this.request(`/session/${sessionID}/message`, {
      directory,
      limit: MESSAGES_TO_CATCH_UP,
    });
    return historySchema
      .parse(await body.json())
      .flatMap(({ info, parts }) => [
        { type: "message.updated", properties: { info } },
        ...parts.map((part) => ({ type: "message.part.updated", properties: { part } })),
      ]);
  }

  /** Whether each of these sessions is busy, also as events. */
  async statuses(sessionIDs: string[], directory: string): Promise<unknown[]> {
    const busy = statusesSchema.parse(await (await this.request("/session/status", { directory })).json());
    return sessionIDs.map((sessionID) => ({
      type: "session.status",
      properties: { sessionID, status: busy[sessionID] ?? { type: "idle" } },
    }));
  }

  /** Sends the agent back to work, with words that its user is not shown as their own. */
  resume({ sessionID, directory, speaker }: Conversation, text: string): Promise<void> {
    const { variant, ...model } = speaker?.model ?? {};
    return this.post(`/session/${sessionID}/prompt_async`, directory, {
      ...(speaker && { agent: speaker.agent, model, variant }),
      parts: [{ type: "text", text, synthetic: true }],
    });
  }

  /** Shows a toast, in place of any that is showing. */
  showToast(directory: string, toast: Toast): Promise<void> {
    return this.post("/tui/show-toast", directory, toast);
  }

  close(): Promise<void> {
    return this.dispatcher.destroy();
  }

  private async post(path: string, directory: string, content: object): Promise<void> {
    await (await this.request(path, { directory }, { method: "POST", body: JSON.stringify(content) })).dump();
  }

  private async request(
    path: string,
    query: Record<string, string | number>,
    options: Partial<Dispatcher.RequestOptions> = {},
  ): Promise<Dispatcher.ResponseData["body"]> {
    const { origin, username, password } = this.address;
    const headers = {
      authorization: `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`,
      "content-type": "application/json",
    };
    const { statusCode, body } = await this.dispatcher.request({
      origin,
      path,
      query,
      headers,
      method: "GET",
      ...options,
    });
    if (statusCode < 300) return body;
    await body.dump();
    throw new Error(`${path} answered with status ${statusCode}`);
  }
}

/** An event's payload. What cannot be read is passed on as it is, for the parser to log and skip. */
function payloadOf(data: string): unknown {
  try {
    return envelopeSchema.parse(parseStrictJson(data)).payload;
  } catch {
    return data;
  }
}
