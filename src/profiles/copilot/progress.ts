import { printable } from "../../core/text.ts";

type Send = (line: object) => void;

/** Shows the shim's status in Copilot's conversation. Only a hook that is running can, by printing its progress. */
export class Progress {
  private readonly hooks = new Set<Send>();
  private readonly unsent: string[] = [];
  private readonly noted = new Set<string>();
  private wait = "";

  /** Lets a hook show things for as long as `answer` takes. */
  async during<T>(send: Send, answer: () => Promise<T>): Promise<T> {
    this.hooks.add(send);
    this.flush();
    return answer().finally(() => this.hooks.delete(send));
  }

  /** A wait's text replaces the last wait's. Any other stays, and so is shown once. */
  showStatus(lines: string[], isWaiting: boolean): void {
    const text = lines.map(printable).join("\n");
    if (this.wait && !isWaiting) this.send("tether: no longer waiting", true);
    this.wait = isWaiting ? text : "";
    if (isWaiting) this.flush();
    else if (text && !this.noted.has(text)) this.note(text);
  }

  note(text: string): void {
    this.noted.add(text);
    this.unsent.push(text);
    this.flush();
  }

  private flush(): void {
    if (this.hooks.size === 0) return;
    for (const text of this.unsent.splice(0)) this.send(text, false);
    if (this.wait) this.send(this.wait, true);
  }

  private send(message: string, temporary: boolean): void {
    [...this.hooks].at(-1)?.({ type: "progress", message, temporary });
  }
}
