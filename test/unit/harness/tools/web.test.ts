import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { readAction } from "../../../../src/harness/loop/act.ts";
import { allowsUrl, parseHosts } from "../../../../src/harness/tools/web/hosts.ts";
import { webTool } from "../../../../src/harness/tools/web.ts";
import { page, redirect, startSite } from "../../../support/web.ts";

function fetcherFor(sites, parts = {}) {
  const tool = webTool({ hosts: sites.map(({ host }) => host), longestOutput: 16_000, ...parts });
  return async (operands, signal = new AbortController().signal) =>
    tool.prepare(readAction({ cmd: `web fetch ${operands}` }).action).run(signal);
}

test("a page is shown as its text, with whole links and without what a reader does not see", async () => {
  const html = `<!doctype html><html><head><title>T</title><style>p{}</style></head><body><nav>Menu</nav>
    <h1>Reply <a href="#top">API</a></h1><script>alert(1)</script><p hidden>Unseen</p>
    <p>Call <code>send()</code> &amp; see <a href="../hooks">hooks</a>.\u200b</p><pre>a\n  b</pre>
    <table><tr><th>Key</th><th>Value</th></tr><tr><td>code</td><td>200</td></tr></table></body></html>`;
  const site = await startSite({ "/docs/reply/": page(html) });
  expect(await fetcherFor([site])(`${site.url}/docs/reply/`)).toEqual({
    output: `Reply API\n\nCall send() & see hooks [${site.url}/docs/hooks].\n\na\n  b\n\nKey | Value | \ncode | 200 |`,
    failed: false,
  });
});

test.each([
  ["a header's encoding", page(Buffer.from("café", "latin1"), "text/plain; charset=ISO-8859-1")],
  ["a page's own encoding", page(Buffer.from('<meta charset="windows-1252"><p>café', "latin1"))],
  ["a BOM", page(Buffer.from("\ufeffcafé", "utf16le"), "text/plain")],
  ["an encoding that nobody knows", page("café", "text/plain; charset=none")],
  ["compression", page(gzipSync("café"), "application/json", 200, { "content-encoding": "gzip" })],
])("text is read through %s", async (_, served) => {
  const site = await startSite({ "/": served });
  expect((await fetcherFor([site])(site.url)).output).toBe("café");
});

test("a host that is not allowed is sent nothing, whether it is asked for or redirected to", async () => {
  const other = await startSite();
  const second = await startSite({ "/here": page("Arrived"), "/on": redirect(other.url) });
  const site = await startSite({
    "/good": redirect(`${second.url}/here`),
    "/bad": redirect(`${second.url}/on`),
    "/relative": redirect(`//${other.host}/`),
    "/data": redirect("data:text/plain,inline"),
    "/loop": redirect("/loop"),
  });
  const fetch = fetcherFor([site, second]);
  expect((await fetch(`${site.url}/good`)).output).toBe(`[redirected to ${second.url}/here]\nArrived`);
  await expect(fetch(other.url)).rejects.toThrow(
    `${other.url} is not allowed. You may fetch only from ${site.host}`,
  );
  for (const path of ["/bad", "/relative"])
    await expect(fetch(site.url + path)).rejects.toThrow(
      `it redirects to ${other.url}, which is not allowed`,
    );
  await expect(fetch(`http://${site.host}@${other.host}/`)).rejects.toThrow("a user name or a password");
  await expect(fetch(`${site.url}/data`)).rejects.toThrow("it redirects to data:, which is not allowed");
  await expect(fetch(`${site.url}/loop`)).rejects.toThrow("more than 5 times");
  expect(other.connections).toBe(0);
});

test("the environment's proxy is used, and is asked for no other host", async () => {
  const proxy = await startSite({ "http://docs.test/": redirect("http://other.test/") });
  for (const name of ["no_proxy", "NO_PROXY"]) vi.stubEnv(name, "");
  vi.stubEnv("http_proxy", proxy.url);
  onTestFinished(() => void vi.unstubAllEnvs());
  await expect(fetcherFor([{ host: "docs.test" }])("http://docs.test/")).rejects.toThrow(
    "other.test, which is not",
  );
  expect(proxy.requests).toEqual(["http://docs.test/"]);
});

test("a long page comes in parts from one request, and ends at the limit however it was compressed", async () => {
  const endless = gzipSync("word ".repeat(4_000_000));
  const site = await startSite({
    "/long": page(`${"a".repeat(599)}😀 end`, "text/plain"),
    "/endless": page(endless, "text/plain", 200, { "content-encoding": "gzip" }),
  });
  const fetch = fetcherFor([site], { longestOutput: 1000 });
  expect((await fetch(`${site.url}/long`)).output).toMatch(/^a{599}\n\[part 1 of 2; for the next, put 2/);
  expect((await fetch(`${site.url}/long 2`)).output).toBe("😀 end\n[part 2 of 2]");
  await expect(fetch(`${site.url}/long 3`)).rejects.toThrow("its last part is 2");
  expect(site.requests).toEqual(["/long"]);
  expect((await fetch(`${site.url}/endless 3496`)).output).toMatch(/limit of 2 MB\]\n\[part 3496 of 3496\]$/);
});

test("a server that stalls is given up on, and a stop does not wait for it", async () => {
  const stop = new AbortController();
  const site = await startSite({
    "/slow": (response) => response.writeHead(200).write("half"),
    "/stop": () => stop.abort(new Error("stopped")),
  });
  await expect(fetcherFor([site], { timeLimitMs: 100 })(`${site.url}/slow`)).rejects.toThrow("within 0.1 s");
  await expect(fetcherFor([site])(`${site.url}/stop`, stop.signal)).rejects.toThrow("stopped");
});

test("an error's status is a failure, and what is not text is not shown", async () => {
  const site = await startSite({
    "/logo": page("PNG", "image/png"),
    "/mislabelled": page("\0\x01", "text/plain"),
  });
  const fetch = fetcherFor([site]);
  expect(await fetch(`${site.url}/gone`)).toEqual({ output: "[HTTP 404]\nNo such page", failed: true });
  await expect(fetch(`${site.url}/logo`)).rejects.toThrow("it is image/png");
  await expect(fetch(`${site.url}/mislabelled`)).rejects.toThrow("it is binary");
});

// These only compare texts: nothing is looked up or sent.
test.each([
  ["Docs.Example.test", "https://docs.example.test./a", true],
  ["docs.example.test", "http://DOCS.example.test:80", true],
  ["docs.example.test", "https://docs.example.test:8443", false],
  ["docs.example.test:443", "https://docs.example.test", true],
  ["docs.example.test:443", "http://docs.example.test", false],
  ["example.test", "https://docs.example.test", false],
  ["example.test", "https://example.test.other.test", false],
  ["example.test", "ftp://example.test", false],
  ["*.example.test", "https://a.b.example.test", true],
  ["*.example.test", "https://example.test", false],
  ["*.example.test", "https://notexample.test", false],
  ["*.example.test", "https://a.example.test:81", false],
  ["bücher.test", "https://xn--bcher-kva.test", true],
  ["[::1]:3000", "http://[0:0:0:0:0:0:0:1]:3000", true],
])("the host %s and the URL %s: %s", (host, url, isAllowed) => {
  expect(allowsUrl(parseHosts([host]), new URL(url))).toBe(isAllowed);
});

test.each([
  "*",
  "",
  "https://a.test",
  "a.test/docs",
  "a.test:99999",
  "me@a.test",
  "a.*.test",
  ".a.test",
  "*.1",
])("%j is no host", (written) => expect(() => parseHosts([written])).toThrow("is no host"));

test("a page that only a script would fill says so", async () => {
  const site = await startSite({ "/": page("<div id=root></div><script>render()</script>") });
  expect((await fetcherFor([site])(site.url)).output).toContain("the page has no text");
});
