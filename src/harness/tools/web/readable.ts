// From a download to text that a model can read.
import { runInNewContext } from "node:vm";
import type { HtmlToTextOptions } from "html-to-text";
import { truncate, withoutInvisibles } from "../../../core/text.ts";
import { encodingOf } from "../../../system/files.ts";
import type { Download } from "./download.ts";

const TEXT = /^(?:$|text\/)|(?:json|xml|yaml|toml|javascript)$/;
const HTML = /^(?:text\/html|application\/xhtml\+xml)$/;
const CHARSET = /charset=["']?([\w-]+)/i;
/** A page that is nested very deeply takes the parser minutes, during which nothing else in this process runs. */
const CONVERSION_MS = 3000;

const SKIPPED = ["head", "nav", "footer", "img", "svg", "template", "[hidden]"];
const HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"];

export async function readableText(page: Download): Promise<string> {
  const type = page.contentType.replace(/;.*/s, "").trim().toLowerCase();
  if (!TEXT.test(type)) throw new Error(`it is ${truncate(type, 80)}, and only text can be shown.`);
  const text = decode(page, HTML.test(type));
  if (text.includes("\0")) throw new Error("it is binary, and only text can be shown.");
  return withoutInvisibles(HTML.test(type) ? await fromHtml(text, page.url) : text).trimEnd();
}

/** A BOM names the encoding, or else the header, or else the page itself. */
function decode({ bytes, contentType }: Download, isHtml: boolean): string {
  const declared = `${contentType} ${isHtml ? bytes.toString("latin1", 0, 1024) : ""}`;
  const byBom = encodingOf(bytes);
  try {
    return new TextDecoder(byBom === "utf-8" ? CHARSET.exec(declared)?.[1] : byBom).decode(bytes);
  } catch {
    return bytes.toString();
  }
}

async function fromHtml(html: string, url: URL): Promise<string> {
  const { convert } = await import("html-to-text");
  const pathRewrite = (href: string): string =>
    URL.canParse(href, url.href) ? new URL(href, url).href : href;
  const options: HtmlToTextOptions = {
    wordwrap: false,
    limits: { maxDepth: 500 },
    selectors: [
      ...SKIPPED.map((selector) => ({ selector, format: "skip" })),
      ...HEADINGS.map((selector) => ({ selector, options: { uppercase: false } })),
      // Aligned columns would cost tokens, and a huge `colspan` all the memory.
      { selector: "tr", format: "block", options: { leadingLineBreaks: 1, trailingLineBreaks: 1 } },
      ...["th", "td"].map((selector) => ({ selector, format: "inlineSurround", options: { suffix: " | " } })),
      { selector: "a", options: { pathRewrite, hideLinkHrefIfSameAsText: true } },
      { selector: 'a[href^="#"]', format: "inline" },
    ],
  };
  try {
    return runInNewContext("run()", { run: () => convert(html, options) }, { timeout: CONVERSION_MS });
  } catch {
    throw new Error("its HTML is too intricate to be read.");
  }
}
