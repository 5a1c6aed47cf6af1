import { createHash } from "node:crypto";
import { afterEach, expect, test, vi } from "vitest";
import { loadSettings, loadUserSettings } from "../../../../src/system/settings/settings.ts";
import { findWorkspace } from "../../../../src/system/workspace.ts";
import { newSandbox } from "../../../support/acting.ts";

afterEach(() => vi.unstubAllEnvs());

function configured({ user = "", repository = "" }) {
  const sandbox = newSandbox({ files: { "tether.yaml": repository } });
  sandbox.write(`${sandbox.home}/.config/tether/config.yaml`, user);
  vi.stubEnv("XDG_CONFIG_HOME", `${sandbox.home}/.config`);
  for (const name of ["TETHER_MODEL", "TETHER_TRUST", "TETHER_SYNTHESIS"]) vi.stubEnv(name, undefined);
  return { sandbox, load: async () => loadSettings(await findWorkspace(sandbox.repo)) };
}

test("the harness has defaults", async () => {
  expect(await configured({}).load()).toMatchObject({
    gates: [],
    gateTimeoutMs: 600_000,
    commandTimeoutMs: 120_000,
    maxSteps: 50,
    model: undefined,
    endpoints: {},
  });
});

test("the mistakes of both files are told together", async () => {
  await expect(configured({ user: "\nmax_steps: 0", repository: "colour: red" }).load()).rejects.toThrow(
    /config\.yaml, line 2: max_steps.*\n.*tether\.yaml, line 1: unknown key/,
  );
});

test("the environment comes before the repository, and the repository before the user", async () => {
  const { load } = configured({
    user: "model: ollama/mine\nmax_steps: 9\ngate_timeout: 5m",
    repository: "model: ollama/ours:9b\ncommand_timeout: 30",
  });
  expect(await load()).toMatchObject({
    model: "ollama/ours:9b",
    maxSteps: 9,
    gateTimeoutMs: 300_000,
    commandTimeoutMs: 30_000,
  });
  vi.stubEnv("TETHER_MODEL", "openai/now");
  expect((await load()).model).toBe("openai/now");
});

test("synthesis is off until the user chooses it, and uses no model of the repository's", async () => {
  expect((await configured({}).load()).synthesis).toEqual({ mode: "off", dailyCalls: 40 });

  const { load } = configured({
    user: "model: ollama/mine\nsynthesis: claude\nsynthesis_model: haiku\nsynthesis_daily_calls: 3",
    repository: "model: openai/dear\ncontext_tokens: 0",
  });
  const synthesis = { mode: "claude", model: "haiku", dailyCalls: 3 };
  expect(await load()).toMatchObject({ synthesis, contextTokens: 0 });
  expect(await loadUserSettings()).toEqual({ synthesis, model: "ollama/mine", endpoints: {} });
  vi.stubEnv("TETHER_SYNTHESIS", "capture-only");
  expect((await load()).synthesis.mode).toBe("off");
  vi.stubEnv("TETHER_SYNTHESIS", "agent");
  await expect(load()).rejects.toThrow(/TETHER_SYNTHESIS: expected off, api, claude, codex or opencode/);
});

test("a repository's gates wait for trust, and again when a command changes lists", async () => {
  const { sandbox, load } = configured({
    user: "verify: lint",
    repository: "verify: make\nsafe_commands: [tsc]",
  });
  expect(await load()).toMatchObject({
    gates: ["lint"],
    safeCommands: [],
    untrustedCommands: ["tsc", "make"],
  });

  expect((await sandbox.tether(["trust"])).stdout).toMatch(/no plan:\n {2}tsc\n.*gates.*\n {2}make\n$/);
  expect(await load()).toMatchObject({
    gates: ["lint", "make"],
    safeCommands: ["tsc"],
    untrustedCommands: [],
  });

  sandbox.write("tether.yaml", "verify: tsc\nsafe_commands: [make]");
  expect(await load()).toMatchObject({
    gates: ["lint"],
    safeCommands: [],
    untrustedCommands: ["make", "tsc"],
  });
  vi.stubEnv("TETHER_TRUST", "1");
  expect(await load()).toMatchObject({ gates: ["lint", "tsc"], untrustedCommands: [] });
});

test("a receipt from before there were gates still covers safe_commands, and no gate", async () => {
  const { sandbox, load } = configured({ repository: "safe_commands: [make]\nverify: [make]" });
  const hash = createHash("sha256").update(JSON.stringify([sandbox.path(".git/tether"), ["make"]]));
  sandbox.write(`${sandbox.home}/.config/tether/trusted/${hash.digest("hex")}.json`, "{}");
  expect(await load()).toMatchObject({ safeCommands: ["make"], gates: [], untrustedCommands: ["make"] });
});

test("an endpoint's api follows from its name", async () => {
  const user = `endpoints:
  ollama: {context_tokens: 8192}
  lab: {base_url: "http://localhost:8000/v1", api_key_env: LAB_KEY, max_output_tokens: 900}
  proxy: {api: anthropic, base_url: "https://example.com"}`;
  expect((await configured({ user }).load()).endpoints).toEqual({
    ollama: { api: "ollama", contextTokens: 8192 },
    lab: { api: "openai", baseUrl: "http://localhost:8000/v1", apiKeyEnv: "LAB_KEY", maxOutputTokens: 900 },
    proxy: { api: "anthropic", baseUrl: "https://example.com" },
  });
});

test.each([
  [{ user: "endpoints:\n  lab: {api: openai}" }, /line 2: endpoints: lab: base_url is missing/],
  [{ user: "endpoints:\n  lab: {base_url: localhost:80}" }, /line 2: .*base_url: expected an address/],
  [{ user: "endpoints:\n  lab:\n    baseUrl: x" }, /line 3: .*did you mean "base_url"/],
  [{ user: "endpoints:\n  openai:\n    api_key: sk-hunter2" }, /line 3: .*api_key_env/],
  [{ user: "endpoints:\n  openai:\n    api_key_env: sk-hunter2" }, /line 3: .*not the key itself/],
  [{ repository: "\nendpoints:\n  openai: {api_key: sk-hunter2}" }, /tether.yaml, line 2: .*config\.yaml/],
  [{ repository: "synthesis: claude" }, /line 1: .*a repository may not spend your money/],
  [{ repository: "synthesis_daily_calls: 9999" }, /line 1: .*a repository may not spend your money/],
  [{ repository: "gate_timeout: 0" }, /line 1: gate_timeout: expected a time limit above 0/],
  [{ repository: "max_steps: 2.5" }, /line 1: max_steps: expected a whole number/],
])("%j is refused, and no key is repeated", async (files, expected) => {
  const { message } = await configured(files)
    .load()
    .catch((error) => error);
  expect(message).toMatch(expected);
  expect(message).not.toContain("hunter2");
});
