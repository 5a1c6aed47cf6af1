import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { json } from "node:stream/consumers";
import type { Answer } from "../../kit/events.ts";
import type { PreloadEvent, ShimLink } from "../protocol.ts";

/** The preload's line to the shim. It does not use `fetch`, which has time limits and may be sent through a proxy. */
export class Shim {
  readonly link: ShimLink;
  private reports: Promise<unknown> = Promise.resolve();

  constructor(link: ShimLink) {
    this.link = link;
  }

  /** Sends an event after all earlier reports. Nothing if it is not answered, or `signal` aborts. */
  async ask(event: PreloadEvent, signal?: AbortSignal): Promise<Answer | undefined> {
    await this.reports;
    return this.post(event, signal).catch(() => undefined);
  }

  /** Sends a report, which later events wait for. */
  tell(event: PreloadEvent): Promise<unknown> {
    this.reports = this.ask(event);
    return this.reports;
  }

  /** Passes on what the shim has to show the user. Rejects when the shim is gone. */
  async listen(show: (message: string) => void): Promise<never> {
    for (;;) {
      const answer = await this.post({ kind: "listening" });
      if (!answer.action && answer.tellUser) show(answer.tellUser);
    }
  }

  private async post(event: PreloadEvent, signal?: AbortSignal): Promise<Answer> {
    const { url, headers } = this.link;
    const sent = request(url, { method: "POST", headers, signal, agent: false }).end(JSON.stringify(event));
    if (event.kind === "listening") sent.on("socket", (socket) => socket.unref());
    const [response] = (await once(sent, "response")) as [IncomingMessage];
    // A failure has no body, and so throws here.
    return (await json(response)) as Answer;
  }
}
