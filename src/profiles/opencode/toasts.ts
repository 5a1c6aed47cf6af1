import { Serial } from "../../system/serial.ts";
import type { Toast } from "./api.ts";

const NOTICE_MS = 10_000;
/** How often a hold's toast is shown again, since any toast of OpenCode's own replaces it. */
const REFRESH_MS = 1000;
/** A toast that is gone at once. The API cannot take a toast down, only replace it. */
const VANISHING: Toast = { message: " ", variant: "info", duration: 1 };

/** Shows the shim's status lines in the TUI: a wait for as long as it lasts, and a notice for a while. */
export class Toasts {
  private readonly send: (toast: Toast) => Promise<void>;
  private readonly sending = new Serial();
  private refresh: NodeJS.Timeout | undefined;
  private isOpen = false;
  private unsent: Toast | undefined;

  constructor(send: (toast: Toast) => Promise<void>) {
    this.send = send;
  }

  /** Starts sending, once the TUI is listening. A toast sent before that would be lost. */
  open(): void {
    this.isOpen = true;
    this.post(this.unsent);
  }

  show(lines: string[], isWaiting: boolean): void {
    const message = lines.join("\n");
    const wasWaiting = this.refresh !== undefined;
    this.stopRefreshing();
    if (isWaiting) {
      const toast: Toast = { message, variant: "warning", duration: NOTICE_MS };
      this.refresh = setInterval(() => this.post(toast), REFRESH_MS).unref();
      this.post(toast);
    } else if (message) this.post({ message, variant: "info", duration: NOTICE_MS });
    else if (wasWaiting) this.post(VANISHING);
  }

  stopRefreshing(): void {
    clearInterval(this.refresh);
    this.refresh = undefined;
  }

  /** Sends toasts one at a time, so that they arrive in order. Of those that pile up, only the last is sent. */
  private post(toast: Toast | undefined): void {
    this.unsent = toast;
    if (!this.isOpen) return;
    void this.sending.run(async () => {
      const next = this.unsent;
      this.unsent = undefined;
      if (next) await this.send(next);
    });
  }
}
