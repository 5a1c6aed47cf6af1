// `web fetch`: a page as text, from the hosts that the user has allowed.
import { type Tool, type ToolResult, UsageError } from "./tool.ts";
import { download, MOST_BYTES } from "./web/download.ts";
import { readableText } from "./web/readable.ts";

export const WEB = "web";
const TIME_LIMIT_MS = 30_000;
/** The part of an output that is kept for the lines around the text. */
const FRAME_LENGTH = 400;

export interface WebParts {
  hosts: readonly string[];
  longestOutput: number;
  timeLimitMs?: number;
}

interface Page {
  /** The address that was asked for. */
  href: string;
  text: string;
  failed: boolean;
}

export function webTool({ hosts, longestOutput, timeLimitMs = TIME_LIMIT_MS }: WebParts): Tool {
  /** The latest page, so that its later parts need no request and fit the earlier ones. */
  let latest: Page | undefined;
  return {
    name: WEB,
    usage: `web fetch URL [PART] - read a page, only from ${hosts.join(", ")}`,
    prepare({ words }) {
      const [verb, address = "", part = "1", ...more] = words();
      if (verb !== "fetch" || !/^[1-9]\d*$/.test(part) || more.length > 0)
        throw new UsageError("expected fetch, one URL, and perhaps a part's number");
      if (!/^https?:\/\//i.test(address) || !URL.canParse(address))
        throw new UsageError("expected a URL that starts with https:// or http://");
      const url = new URL(address);
      return {
        effect: { kind: "none" },
        async run(signal) {
          if (part === "1" || latest?.href !== url.href)
            latest = await fetchPage(url, hosts, timeLimitMs, signal);
          return partOf(latest, Number(part), Math.max(FRAME_LENGTH, longestOutput - FRAME_LENGTH));
        },
      };
    },
  };
}

async function fetchPage(
  url: URL,
  hosts: readonly string[],
  timeLimitMs: number,
  signal: AbortSignal,
): Promise<Page> {
  const late = new AbortController();
  const tooSlow = new Error(`it did not arrive within ${timeLimitMs / 1000} s.`);
  const timer = setTimeout(() => late.abort(tooSlow), timeLimitMs);
  const page = await download(url, hosts, AbortSignal.any([signal, late.signal])).finally(() =>
    clearTimeout(timer),
  );
  const failed = page.status >= 300;
  const lines = [
    failed && `[HTTP ${page.status}]`,
    page.url.href !== url.href && `[redirected to ${page.url.href}]`,
    (await readableText(page)) || "[the page has no text; its scripts, if it has any, are not run]",
    page.isCut && `[the rest is over the limit of ${MOST_BYTES / 1024 / 1024} MB]`,
  ];
  return { href: url.href, text: lines.filter(Boolean).join("\n"), failed };
}

function partOf({ text, failed }: Page, part: number, length: number): ToolResult {
  const count = Math.max(1, Math.ceil(text.length / length));
  if (part > count) throw new Error(`its last part is ${count}.`);
  // No part ends in the middle of a character.
  const cut = (at: number): number => at - Number(/[\udc00-\udfff]/.test(text.charAt(at)));
  const next = part < count ? `; for the next, put ${part + 1} after the URL` : "";
  const footer = count > 1 ? `\n[part ${part} of ${count}${next}]` : "";
  return { output: text.slice(cut((part - 1) * length), cut(part * length)) + footer, failed };
}
