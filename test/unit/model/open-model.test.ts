import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { bundle } from "../../../scripts/compile.mjs";
import { TetherError } from "../../../src/core/errors.ts";
import { keyVariables, openModel } from "../../../src/model/open-model.ts";
import { findTarget } from "../../../src/model/target.ts";
import { endpointsSchema } from "../../../src/system/settings/endpoints.ts";
import { events, request, serve, status } from "./serving.ts";

const REPLY = events({ choices: [{ delta: { content: "Hi" }, finish_reason: "stop" }] }, "[DONE]");

test.each([
  ["qwen", {}, "Write one of ollama/NAME, openai/NAME, anthropic/NAME, google/NAME, lab/NAME."],
  ["ollama/", {}, "is not a model"],
  ["ollama/a\nb", {}, '"ollama/a b" is not a model'],
  ["constructor/x", {}, "or set endpoints.constructor.base_url"],
  ["openai/x", { OPENAI_API_KEY: " " }, "needs a key. Set OPENAI_API_KEY."],
  ["anthropic/x", { OPENAI_API_KEY: "k" }, "needs a key. Set ANTHROPIC_API_KEY."],
  ["google/x", {}, "needs a key. Set GEMINI_API_KEY."],
  ["openai/x", { OPENAI_API_KEY: "SECRET\nSECRET" }, "OPENAI_API_KEY holds a line break"],
  ["openai/x", { OPENAI_BASE_URL: "localhost:8000/SECRET" }, "OPENAI_BASE_URL is not a web address"],
  ["openai/x", { OPENAI_BASE_URL: "http://me:SECRET@lab.test" }, "OPENAI_BASE_URL holds a user name"],
  ["ollama/x", { OLLAMA_HOST: "box:99999" }, "OLLAMA_HOST is not a web address"],
  ["lab/x", { HTTP_PROXY: "socks5://me:SECRET@proxy.test" }, "HTTP_PROXY is not a web address"],
])("%j with %j is refused", (name, env, advice) => {
  const open = () =>
    openModel(name, { endpoints: { lab: { api: "openai", baseUrl: "http://lab.test" } }, env });

  expect(open).toThrow(TetherError);
  expect(open).toThrow(advice);
  expect(open).not.toThrow("SECRET");
});

test.each([
  ["", "http://127.0.0.1:11434/"],
  ["box", "http://box:11434/"],
  [":1234", "http://127.0.0.1:1234/"],
  ["0.0.0.0", "http://127.0.0.1:11434/"],
  [' "box:1234" ', "http://box:1234/"],
  ["::1", "http://[::1]:11434/"],
  ["[::]", "http://[::1]:11434/"],
  ["[::1]:1234", "http://[::1]:1234/"],
  ["http://box", "http://box/"],
  ["https://box/ollama", "https://box/ollama"],
  ["box/ollama", "http://box:11434/ollama"],
  ["ollama.com", "https://ollama.com/"],
])("OLLAMA_HOST=%j is %s", (OLLAMA_HOST, url) => {
  expect(findTarget("ollama/x", {}, { OLLAMA_HOST }).baseUrl.href).toBe(url);
});

const LAB = { api: "openai", baseUrl: "http://lab.test" };
const KEYS = { OPENAI_API_KEY: "vendor", LAB_KEY: "lab" };

test.each([
  ["lab", LAB, KEYS, "lab.test", undefined],
  [
    "lab",
    { ...LAB, apiKeyEnv: "LAB_KEY" },
    { ...KEYS, OPENAI_BASE_URL: "http://env.test" },
    "lab.test",
    "lab",
  ],
  ["openai", LAB, KEYS, "lab.test", "vendor"],
  ["openai", { ...LAB, apiKeyEnv: "LAB_KEY" }, KEYS, "lab.test", "lab"],
  ["openai", { ...LAB, apiKeyEnv: "UNSET" }, KEYS, "lab.test", undefined],
  [
    "openai",
    { ...LAB, apiKeyEnv: "LAB_KEY" },
    { LAB_KEY: "lab", OPENAI_BASE_URL: "http://env.test" },
    "env.test",
    undefined,
  ],
  ["openai", { api: "openai", apiKeyEnv: "LAB_KEY" }, KEYS, "api.openai.com", "vendor"],
  ["openai", { api: "openai", apiKeyEnv: "LAB_KEY" }, { LAB_KEY: "lab\r\n" }, "api.openai.com", "lab"],
  ["anthropic", LAB, { ...KEYS, ANTHROPIC_API_KEY: "other" }, "lab.test", undefined],
])("%s: %j with %j goes to %s with the key %s", (name, entry, env, host, key) => {
  const target = findTarget(`${name}/x`, { [name]: entry }, env);

  expect([target.baseUrl.host, target.key]).toEqual([host, key]);
});

test.each([
  [{ base_url: "http://lab.test/v1beta/openai" }, "openai", undefined],
  [{ base_url: "http://lab.test", api: "google" }, "google", "vendor"],
  [{ context_tokens: 1000 }, "google", "vendor"],
])("an entry named google with %j speaks %s, with the key %s", (google, api, key) => {
  expect(
    findTarget("google/x", endpointsSchema.parse({ google }), { GEMINI_API_KEY: "vendor" }),
  ).toMatchObject({ api, key });
});

test("the variables that hold keys include each endpoint's", () => {
  expect(keyVariables({ a: { ...LAB, apiKeyEnv: "LAB_KEY" }, b: LAB })).toEqual([
    "OPENAI_API_KEY",
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "GEMINI_API_KEY",
    "GOOGLE_API_KEY",
    "LAB_KEY",
  ]);
});

test.each([
  ["https://api.lab.test", { HTTPS_PROXY: "proxy.test:8080" }, "proxy.test:8080"],
  ["http://api.lab.test", { HTTPS_PROXY: "proxy.test" }, undefined],
  ["http://localhost:8000", { http_proxy: "proxy.test" }, undefined],
  ["https://api.lab.test", { https_proxy: "proxy.test", NO_PROXY: "x, .lab.test" }, undefined],
  ["https://api.lab.test", { https_proxy: "proxy.test", no_proxy: "lab.test:443" }, undefined],
  ["https://api.lab.test", { https_proxy: "proxy.test", no_proxy: "*" }, undefined],
  ["https://api.lab.test", { https_proxy: "proxy.test", no_proxy: "ab.test,lab.test:80," }, "proxy.test"],
])("the proxy for %s with %j is %s", (OPENAI_BASE_URL, env, proxy) => {
  expect(findTarget("openai/x", {}, { OPENAI_BASE_URL, ...env }).proxy?.host).toBe(proxy);
});

test("a request goes through the proxy, with the proxy's password", async () => {
  const proxy = await serve(REPLY);
  const env = { OPENAI_BASE_URL: "http://lab.test/v1", HTTP_PROXY: proxy.url.replace("//", "//me:pw@") };

  const reply = await openModel("openai/x", { endpoints: {}, env }).complete(request());

  expect(reply.text).toBe("Hi");
  expect(proxy.requests).toMatchObject([
    {
      url: "http://lab.test/v1/chat/completions",
      headers: { "proxy-authorization": `Basic ${btoa("me:pw")}` },
    },
  ]);
});

test.each([
  ["openai", "OPENAI_BASE_URL", "/v1beta/openai/", "/v1beta/openai/chat/completions"],
  ["openai", "OPENAI_BASE_URL", "/x/chat/completions?api-version=1", "/x/chat/completions?api-version=1"],
  ["anthropic", "ANTHROPIC_BASE_URL", "/gateway", "/gateway/v1/messages"],
  ["anthropic", "ANTHROPIC_BASE_URL", "/v1/", "/v1/messages"],
  ["openai", "OPENAI_BASE_URL", "/x/responses/?api-version=1", "/x/responses?api-version=1"],
  ["google", "GOOGLE_GEMINI_BASE_URL", "/v1beta?a=1", "/v1beta/models/x:streamGenerateContent?a=1&alt=sse"],
  ["ollama", "OLLAMA_HOST", "/v1", "/api/chat"],
])("%s with %s ending in %s posts to %s, and needs no key", async (api, variable, base, path) => {
  const { url, requests } = await serve(status(400, "No"));

  await expect(
    openModel(`${api}/x`, { endpoints: {}, env: { [variable]: url + base } }).complete(request()),
  ).rejects.toThrow("HTTP 400: No.");

  expect(requests[0].url).toBe(path);
  expect(Object.keys(requests[0].headers).join()).not.toMatch(/authorization|key/);
});

test("the compiled code lets its process end, though the server keeps the stream open", async () => {
  const folder = mkdtempSync(join(tmpdir(), "tether-model-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  await bundle({ model: "src/model/open-model.ts" }, folder);
  writeFileSync(join(folder, "package.json"), '{"type": "module"}');
  const { url } = await serve((response) => response.write(REPLY));
  const program = `
    const { openModel } = await import("./model.js");
    const model = openModel("openai/x", { endpoints: {}, env: process.env });
    console.log((await model.complete(${JSON.stringify(request())})).text);`;

  const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", program], {
    cwd: folder,
    env: { OPENAI_BASE_URL: url },
  });

  expect(stdout).toBe("Hi\n");
});
